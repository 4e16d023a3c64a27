// The shapes of block in which src/tile_scan.cuh is graded.
#pragma once

struct Shape {
    const char* name;  // threads x items
    int threads;
    int items;
    void (*launch)(const unsigned* values, int count, unsigned* sums);
};

extern const Shape shapes[3];
