/* Text files that cmake/Embed.cmake has put in the program. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#define DECLARE_EMBEDDED(prefix)     \
    extern const int prefix##_count; \
    extern const char *const prefix##_names[], *const prefix##_texts[]

#endif
