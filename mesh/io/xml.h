/* What the readers of XML share in their use of Expat. */
#ifndef MESH_IO_XML_H
#define MESH_IO_XML_H

#include "mesh/io/scanner.h"

#include <expat.h>

const char *xml_attribute(const char **attributes, const char *name, const char *fallback);

/* Feeds the whole file to the parser. False if it is damaged, or a handler stopped the parser. */
bool xml_parse(XML_Parser parser, const Scanner *file);
Status xml_explain(XML_Parser parser, Error *err);

Place xml_place(XML_Parser parser, const Scanner *file);

#endif
