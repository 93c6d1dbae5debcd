#include "output/gallery.h"

#include "base/threads.h"

#include <string.h>

/* Together they keep a report below about 5 MB. Vertices are numbered in 16 bits. */
enum { MOST_VERTICES = 40000, FEWEST_VERTICES = 8000, VERTICES_IN_ALL = 250000, MOST_PICTURES = 200 };

Status gallery_open(const Mesh *mesh, int64_t frames, Gallery *gallery, Error *err)
{
    TRY(surface_build(mesh, (int32_t)MIN(MOST_VERTICES, MAX(FEWEST_VERTICES, VERTICES_IN_ALL / frames)),
                      &gallery->surface, err));
    gallery->most_pictures = MIN(MOST_PICTURES, VERTICES_IN_ALL / MAX(1, gallery->surface.members.count));
    gallery->frame_stride = DIVIDE_UP(frames, gallery->most_pictures);
    return STATUS_OK;
}

void gallery_release(Gallery *gallery)
{
    pool_release(&gallery->surface.pool);
}

/* A vertex shows the extreme of its members, so that thinning hides no peak. */
static void draw_stresses(const Gallery *gallery, int32_t vertex, const Results *results, double layers[PICTURE_LAYERS])
{
    const Lists *members = &gallery->surface.members;
    layers[PICTURE_HIGHEST] = -INFINITY;
    layers[PICTURE_LOWEST] = INFINITY;
    for (int32_t k = members->start[vertex]; k < members->start[vertex + 1]; k++) {
        const int32_t node = members->items[k];
        double principal[3];
        principal_stresses(results->stress[node], principal);
        layers[PICTURE_VON_MISES] = fmax(layers[PICTURE_VON_MISES], results->von_mises[node]);
        layers[PICTURE_HIGHEST] = fmax(layers[PICTURE_HIGHEST], principal[0]);
        layers[PICTURE_LOWEST] = fmin(layers[PICTURE_LOWEST], principal[2]);
        layers[PICTURE_PLASTIC] =
            fmax(layers[PICTURE_PLASTIC], results->plastic_strain ? results->plastic_strain[node] : 0);
    }
}

void gallery_draw(const Gallery *gallery, const double displacement[][3], const Results *results, float picture[])
{
    const int32_t count = gallery->surface.members.count;
#pragma omp parallel for num_threads(team_size())
    for (int32_t v = 0; v < count; v++) {
        double layers[PICTURE_LAYERS] = {0};
        memcpy(layers + PICTURE_MOVES, displacement[gallery->surface.nodes[v]], sizeof *displacement);
        if (results)
            draw_stresses(gallery, v, results, layers);
        for (int64_t layer = 0; layer < PICTURE_LAYERS; layer++)
            picture[layer * count + v] = (float)layers[layer];
    }
}

Status gallery_add(Gallery *gallery, int32_t load_step, double label, const float picture[], Error *err)
{
    const int64_t size = gallery_picture_size(gallery);
    APPEND(&gallery->surface.pool, gallery->labels, label);
    APPEND(&gallery->surface.pool, gallery->load_steps, load_step);
    RESERVE(&gallery->surface.pool, gallery->values.items, gallery->values.capacity, gallery->values.count + size);
    memcpy(gallery->values.items + gallery->values.count, picture, (size_t)size * sizeof *picture);
    gallery->values.count += size;
    return STATUS_OK;
}
