/* Up to three linear tetrahedra round one edge. Corners 0 and 1 are the edge, and element t also has corners
 * t + 2 and t + 3. The three read and deliver six nodes instead of twelve. */

PORTABLE StagedNode relative_corner(const PatchWork *work, int corner, const StagedNode *origin)
{
    StagedNode node = staged_corner(work, corner);
    UNROLL
    for (int c = 0; c < FIELDS; c++)
        node.fields[c] -= origin->fields[c];
    return node;
}

PORTABLE unsigned item_forces(const PatchWork *work, Carry *carry)
{
    const StagedNode origin = staged_corner(work, 0);
    StagedNode edges[3] = {relative_corner(work, 1, &origin), relative_corner(work, 2, &origin)};
    real on_origin[3] = {0, 0, 0};
    real flux[9] = {0, 0, 0, 0, 0, 0, 0, 0, 0};
    real on_edge[3] = {0, 0, 0};
    unsigned faults = 0;
    UNROLL
    for (int t = 0; t < ITEM_ELEMENTS; t++) {
        real on_rim[3] = {flux[6], flux[7], flux[8]};
        if (word_present(work->words[t + 3])) {
            real dx[9];
            real du[9];
            edges[2] = relative_corner(work, t + 3, &origin);
            UNROLL
            for (int k = 0; k < 9; k++) {
                dx[k] = edges[k / 3].fields[k % 3];
                du[k] = edges[k / 3].fields[3 + k % 3];
            }
            faults |= (unsigned)!point_flux(BEHAVIOUR, work->parameters, 0, variables_of(work, t, 0), dx, du,
                                            (real)(1.0 / 6), flux)
                      << t;
            UNROLL
            for (int i = 0; i < 3; i++) {
                on_edge[i] = t ? on_edge[i] + flux[i] : flux[i];
                on_rim[i] = t ? on_rim[i] + flux[3 + i] : flux[3 + i];
                on_origin[i] = t ? on_origin[i] - on_rim[i] : -on_rim[i];
            }
            edges[1] = edges[2];
        }
        deliver_corner(work, carry, t + 2, on_rim);
    }
    deliver_corner(work, carry, ITEM_ELEMENTS + 2, flux + 6);
    deliver_corner(work, carry, 1, on_edge);
    /* The forces of an element sum to zero. What is left in `flux` is on the last corner that is present. */
    UNROLL
    for (int i = 0; i < 3; i++)
        on_origin[i] -= on_edge[i] + flux[6 + i];
    deliver_corner(work, carry, 0, on_origin);
    return faults;
}
