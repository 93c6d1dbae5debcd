#include "mesh/io/xml.h"

const char *xml_attribute(const char **attributes, const char *name, const char *fallback)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return fallback;
}

bool xml_parse(XML_Parser parser, const Scanner *file)
{
    enum { CHUNK = 1 << 20 };
    bool sound = true;
    for (const char *at = file->start; sound && at < file->end; at += MIN(CHUNK, file->end - at))
        sound = XML_Parse(parser, at, (int)MIN(CHUNK, file->end - at), file->end - at <= CHUNK) == XML_STATUS_OK;
    return sound;
}

Status xml_explain(XML_Parser parser, Error *err)
{
    return FAIL(err, STATUS_BAD_INPUT, "the XML is damaged or truncated: %s",
                XML_ErrorString(XML_GetErrorCode(parser)));
}

Place xml_place(XML_Parser parser, const Scanner *file)
{
    return (Place){file->path, (int32_t)XML_GetCurrentLineNumber(parser)};
}
