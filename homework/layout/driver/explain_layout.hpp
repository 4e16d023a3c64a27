// Looks for the cause of a wrong result, when the grader asks for it. You need not read this file.
#pragma once

#include <functional>

#include "explain.hpp"
#include "layout.hpp"

using support::text;
using support::Values;

// `in` and `out` have the fields of one particle after another.
[[gnu::cold]] inline void explain_particles(const Values& in, const Values& out, int steps) {
    constexpr const char* names[] = {"x", "y", "z", "vx", "vy", "vz", "mass", "charge"};
    constexpr int fields = std::size(names);
    constexpr int z = 2, vz = 5;
    const auto after = [&](int count, void (*step)(float&, float&)) {
        std::vector<float> cells(in.begin(), in.end());
        for (std::size_t first = 0; first < cells.size(); first += fields) {
            for (int done = 0; done < count; ++done) step(cells[first + z], cells[first + vz]);
        }
        return support::to_values(cells);
    };
    const Values right = after(steps, fall);
    support::Diagnosis diagnosis({"particles", fields}, out, right, 0);
    if (diagnosis.wrong().empty()) return;
    diagnosis.consider(
        in,
        "no step changes the particle. Check that the grid of `step` covers it, that z and vz are stored "
        "after fall, and that pack, step and unpack agree on where they are");
    diagnosis.consider(after(2 * steps, fall), "a particle falls twice in each step");
    diagnosis.consider(after(steps,
                             [](float& height, float& speed) {
                                 float copy = speed;
                                 fall(height, copy);
                             }),
                       "a step does not store the new vz");
    diagnosis.consider(after(steps,
                             [](float& height, float& speed) {
                                 float copy = height;
                                 fall(copy, speed);
                             }),
                       "a step does not store the new z");
    diagnosis.consider(after(steps, [](float& height, float& speed) { fall(speed, height); }),
                       "z and vz are swapped in the call of fall, or in the arrays that the step uses");
    if (diagnosis.name_formula()) return;

    const int first = diagnosis.wrong().front();
    const int field = first % fields;
    for (int other = 0; other < fields; ++other) {
        const bool has_fallen = std::ranges::any_of(diagnosis.wrong(), [&](int index) {
            return index % fields == other && other != vz && out[index] - in[index] == right[vz] - in[vz];
        });
        if (has_fallen)
            return support::say_guess(
                text("The steps change %s as they should change vz. Check which arrays they use.", names[other]));
    }
    const auto holds_field = [&](int other) {
        for (std::size_t start = 0; start < in.size(); start += fields) {
            if (out[start + field] != right[start + other] && out[start + field] != in[start + other]) return false;
        }
        return true;
    };
    for (int other = 0; other < fields; ++other) {
        if (other == field || !holds_field(other)) continue;
        return support::say_cause(
            text("Each particle's %s holds its %s. Check where pack puts these two fields, and where "
                 "unpack takes them from.",
                 names[field], names[other]));
    }
    const auto in_field = [&](int index) { return index % fields == field; };
    const bool is_only_field = std::ranges::all_of(diagnosis.wrong(), in_field);
    if (is_only_field && field != z && field != vz) {
        support::say_cause(
            text("Only the field %s is wrong. No step should change it, so check that pack stores it, and that "
                 "unpack reads it from the same place.",
                 names[field]));
    } else if (!diagnosis.name_misplaced_values()) {
        support::say_seen(text("The first wrong field is %s of particle %d.", names[field], first / fields));
    }
}

// `transpose` runs the work on another matrix of this shape.
[[gnu::cold]] inline void explain_transpose(int rows, int cols, const std::function<Values(const Values&)>& transpose) {
    // No two values are equal, so each shows where it came from.
    Values in(rows * cols);
    for (int index = 0; index < rows * cols; ++index) in[index] = index + 1;
    const auto taking = [&](const std::function<int(int, int)>& source) {
        Values out(in.size());
        for (int index = 0; index < rows * cols; ++index) out[index] = source(index / rows, index % rows) + 1;
        return out;
    };
    const Values out = transpose(in);
    support::Diagnosis diagnosis({"out", rows}, out, taking([&](int row, int col) { return col * cols + row; }), 0);
    if (diagnosis.wrong().empty()) return;
    diagnosis.consider(in, "the matrix is copied, and not transposed");
    diagnosis.consider(taking([&](int row, int col) { return col * rows + row; }),
                       "`in` is read with a row length of `rows`. Its rows have `cols` values");

    // Such a mistake also leaves values unwritten at the edges, so only the values that have come from `in` decide.
    std::vector<int> moved = diagnosis.wrong();
    std::erase_if(moved, [&](int index) { return !(out[index] >= 1 && out[index] <= rows * cols); });
    const auto most_come_from = [&](const std::function<int(int, int)>& source) {
        const auto fits = [&](int index) { return out[index] == source(index / rows, index % rows) + 1; };
        return moved.size() > 8 && 2 * std::ranges::count_if(moved, fits) > std::ssize(moved);
    };
    for (const int tile : {32, 16, 64, 8}) {
        if (std::min(rows, cols) <= tile) continue;
        const auto corner = [&](int at) { return at - at % tile; };
        if (most_come_from(
                [&](int row, int col) { return (corner(col) + row % tile) * cols + corner(row) + col % tile; }))
            return support::say_cause(
                "Each tile moves to the right place, but is not transposed within itself. If it is "
                "written as tile[y][x], it must be read as tile[x][y].");
        if (most_come_from(
                [&](int row, int col) { return (corner(row) + col % tile) * cols + corner(col) + row % tile; }))
            return support::say_cause(
                "Each tile is transposed, but stays in its place. The block's row and column "
                "offsets must be swapped for the store.");
    }
    if (most_come_from([&](int row, int col) { return (row * rows + col) % cols * cols + (row * rows + col) / cols; }))
        return support::say_cause("`out` is written with a row length of `cols`. Its rows have `rows` values.");
    if (diagnosis.name_formula() || moved.empty()) return;
    const int first = moved.front();
    support::say_seen(text("out[%d][%d] holds %s, and should hold in[%d][%d].", first / rows, first % rows,
                           support::ArrayName{"in", cols}.element(static_cast<int>(out[first]) - 1).c_str(),
                           first % rows, first / rows));
}
