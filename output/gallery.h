/* The states that the report can draw: values at the vertices of a thinned surface. Its size is bounded. */
#ifndef OUTPUT_GALLERY_H
#define OUTPUT_GALLERY_H

#include "mesh/surface.h"
#include "solver/results/results.h"

/* A picture holds each of these for every vertex, one after another. */
enum { PICTURE_MOVES, PICTURE_VON_MISES = 3, PICTURE_HIGHEST, PICTURE_LOWEST, PICTURE_PLASTIC, PICTURE_LAYERS };

typedef struct {
    Surface surface;
    int64_t most_pictures;
    int64_t frame_stride;    /* every so many frames get a picture */
    LIST(double) labels;     /* a time or a frequency */
    LIST(double) load_steps; /* their indices */
    LIST(float) values;
} Gallery;

/* For so many frames or modes. */
Status gallery_open(const Mesh *mesh, int64_t frames, Gallery *gallery, Error *err);
void gallery_release(Gallery *gallery);

static inline int64_t gallery_picture_size(const Gallery *gallery)
{
    return (int64_t)PICTURE_LAYERS * gallery->surface.members.count;
}

/* Any thread may draw. A mode has no results. */
void gallery_draw(const Gallery *gallery, const double displacement[][3], const Results *results, float picture[]);
Status gallery_add(Gallery *gallery, int32_t load_step, double label, const float picture[], Error *err);

#endif
