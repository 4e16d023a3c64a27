// Looks for the cause of a wrong result, when the grader asks for it. You need not read this file.
#pragma once

#include "problem.hpp"
#include "terms.hpp"

using support::text;
using support::Values;

[[gnu::cold]] inline void consider_wrong_slots(const HostMatrix& a, const Values& x, support::Diagnosis& diagnosis) {
    const HostEll ell = to_ell(a);
    for (const auto& [of_columns, of_values] : {std::pair{true, true}, {true, false}, {false, true}}) {
        Values y(a.rows());
        for (int index = 0; index < std::ssize(ell.values); ++index) {
            const int row = index % a.rows();
            const int by_rows = row * ell.width + index / a.rows();
            const int column = ell.column_indices[of_columns ? by_rows : index];
            if (column != no_column) y[row] += ell.values[of_values ? by_rows : index] * x[column];
        }
        diagnosis.consider(y, text("slot k of row r is read from %s at r * width + k. It is at k * rows + r",
                                   !of_values   ? "column_indices"
                                   : of_columns ? "both arrays"
                                                : "values"));
    }
}

// `multiply` runs the work on another matrix with the same entries in use, and on another x.
[[gnu::cold]] inline void explain_product(const HostMatrix& a, const Values& y,
                                          const std::function<Values(const HostMatrix&, const Values&)>& multiply,
                                          int runs) {
    const Values x = support::to_values(make_x(a));
    // On softgpu, a read that is out of bounds gives 0.
    const auto x_at = [&](int index) { return index >= 0 && index < a.columns ? x[index] : 0; };
    const auto product = [&](int entry) { return a.values[entry] * x[a.column_indices[entry]]; };
    // `term` is given a row, one of its entries, and that entry's place in the row.
    using Term = std::function<double(int row, int entry, int place)>;
    const auto sums_of = [&](const Term& term) {
        Values sums(a.rows());
        for (int row = 0; row < a.rows(); ++row) {
            for (int place = 0; place < a.length_of(row); ++place)
                sums[row] += term(row, a.row_starts[row] + place, place);
        }
        return sums;
    };
    support::Diagnosis diagnosis({"y"}, y, sums_of([&](int, int entry, int) { return product(entry); }), 1e-4);
    if (diagnosis.wrong().empty()) return;
    const auto consider = [&](const char* mistake, const Term& term) { diagnosis.consider(sums_of(term), mistake); };
    consider("x is indexed by the row, and not by the entry's column",
             [&](int row, int entry, int) { return a.values[entry] * x_at(row); });
    consider("x is indexed by the number of the entry, and not by its column",
             [&](int, int entry, int) { return a.values[entry] * x_at(entry); });
    consider("x is indexed by the entry's slot or place in its row, and not by its column",
             [&](int, int entry, int place) { return a.values[entry] * x_at(place); });
    consider("the values are added without being multiplied by x",
             [&](int, int entry, int) { return a.values[entry]; });
    consider("the elements of x are added without being multiplied by the values",
             [&](int, int entry, int) { return x[a.column_indices[entry]]; });
    consider("entries in column 0 are skipped. Padding has the column no_column, which is -1",
             [&](int, int entry, int) { return a.column_indices[entry] > 0 ? product(entry) : 0; });
    consider("only a row's last entry counts, as when the sum is assigned with = in place of +=",
             [&](int row, int entry, int place) { return place == a.length_of(row) - 1 ? product(entry) : 0; });
    if (a.rows() * longest_row(a.row_starts) < 100'000) consider_wrong_slots(a, x, diagnosis);
    if (diagnosis.name_formula()) return;

    // The longest row shows a pattern best.
    const int row = *std::ranges::max_element(diagnosis.wrong(), {}, [&](int each) { return a.length_of(each); });
    Values in_row(a.values.size());
    Values of_x(a.columns);
    for (int entry = a.row_starts[row]; entry < a.row_starts[row + 1]; ++entry) {
        in_row[entry] = 1;
        of_x[a.column_indices[entry]] += a.values[entry];
    }
    const auto with_values = [&](const Values& values) {
        HostMatrix other = a;
        other.values.assign(values.begin(), values.end());
        return multiply(other, Values(a.columns, 1))[row];
    };
    const std::string name =
        text("y[%d], whose row has the CSR entries %d to %d", row, a.row_starts[row], a.row_starts[row + 1] - 1);
    if (support::explain_terms(
            {a.length_of(row) > 0 ? name : text("y[%d], whose row is empty", row), {"values"}, in_row, with_values},
            runs))
        return;
    support::explain_terms(
        {text("y[%d]", row), {"x"}, of_x, [&](const Values& other) { return multiply(a, other)[row]; }}, runs);
}

// `ell` is the work's result.
[[gnu::cold]] inline void explain_conversion(const HostMatrix& a, const HostEll& ell) {
    const int rows = a.rows();
    const HostEll right = to_ell(a);
    const auto explain_array = [&](const char* name, const Values& result, const Values& wanted, const Values& csr) {
        const support::ArrayName array{name, rows};
        support::Diagnosis diagnosis(array, result, wanted, 1e-6);
        if (diagnosis.wrong().empty()) return false;
        Values by_rows(wanted.size());
        Values from_the_start = wanted;
        for (int index = 0; index < std::ssize(wanted); ++index) {
            by_rows[index % rows * ell.width + index / rows] = wanted[index];
            if (right.column_indices[index] != no_column) from_the_start[index] = csr[index / rows];
        }
        diagnosis.consider(by_rows, "slot k of row r is stored at r * width + k. It belongs at k * rows + r");
        diagnosis.consider(from_the_start,
                           text("every row reads %s from entry 0 on, and not from its own row_starts[row] on", name));
        const int first = diagnosis.wrong().front();
        const auto is_padding = [&](int index) { return right.column_indices[index] == no_column; };
        if (std::ranges::all_of(diagnosis.wrong(), is_padding)) {
            support::say_cause(text(
                "Only padding is wrong. In %s, slot %d of row %d lies past the row's end, so it must be set to %g.",
                name, first / rows, first % rows, wanted[first]));
        } else if (!diagnosis.name_formula()) {
            support::say_seen(text("In %s, slot %d of row %d, which has %d entries, is %g and should be %g.", name,
                                   first / rows, first % rows, a.length_of(first % rows), result[first],
                                   wanted[first]));
        }
        return true;
    };
    using support::to_values;
    if (!explain_array("column_indices", to_values(ell.column_indices), to_values(right.column_indices),
                       to_values(a.column_indices)))
        explain_array("values", to_values(ell.values), to_values(right.values), to_values(a.values));
}

// A breadth-first search, or a wrong form of it.
struct Search {
    int source;
    int last_level = max_rows;
    int most_expanded = max_rows;  // of each frontier
    int first_edge = 0;            // of each vertex
    int most_edges = max_entries;
    int skipped_last_edges = 0;
    bool reads_the_queue = true;

    [[gnu::cold]] Values levels_in(const HostMatrix& graph) const {
        Values levels(graph.rows(), unreached);
        levels[source] = 0;
        std::vector<int> frontier{source};
        for (int level = 1; !frontier.empty() && level <= last_level; ++level) {
            std::vector<int> next;
            for (int place = 0; place < std::min<int>(frontier.size(), most_expanded); ++place) {
                const int vertex = reads_the_queue ? frontier[place] : place;
                for (int edge = first_edge; edge < std::min(graph.length_of(vertex) - skipped_last_edges, most_edges);
                     ++edge) {
                    const int neighbour = graph.column_indices[graph.row_starts[vertex] + edge];
                    if (levels[neighbour] != unreached) continue;
                    levels[neighbour] = level;
                    next.push_back(neighbour);
                }
            }
            frontier = next;
        }
        return levels;
    }
};

[[gnu::cold]] inline void explain_search(const HostMatrix& graph, int source, const Values& levels) {
    const Values right = Search{source}.levels_in(graph);
    support::Diagnosis diagnosis({"levels"}, levels, right, 0);
    if (diagnosis.wrong().empty()) return;
    const auto consider = [&](const std::string& mistake, const Search& search) {
        diagnosis.consider(search.levels_in(graph), mistake);
    };
    const auto consider_levels = [&](const char* mistake, double (*changed)(double)) {
        Values other = right;
        std::ranges::transform(other, other.begin(), changed);
        diagnosis.consider(other, mistake);
    };
    consider("the search starts at vertex 0, and not at the source", {.source = 0});
    consider("the search ends before it has expanded the source. Check how the first frontier and its size are set",
             {.source = source, .last_level = 0});
    consider(
        "the search ends after level 1. Check that the queues are swapped, and that the new frontier's size reaches "
        "the host",
        {.source = source, .last_level = 1});
    consider("only the first vertex of each frontier is expanded", {.source = source, .most_expanded = 1});
    consider("a thread expands the vertex with its own index, and not the vertex at that index of the frontier",
             {.source = source, .reads_the_queue = false});
    consider("each vertex's first edge is skipped", {.source = source, .first_edge = 1});
    consider("only each vertex's first edge is followed", {.source = source, .most_edges = 1});
    consider("each vertex's last edge is skipped", {.source = source, .skipped_last_edges = 1});
    consider_levels("a new vertex gets the level of the frontier, and not that level plus 1",
                    [](double l) { return l > 0 ? l - 1 : l; });
    consider_levels("the levels that the search stores are too large by 1", [](double l) { return l > 0 ? l + 1 : l; });
    consider_levels("the source starts at level 1, and not 0", [](double l) { return l >= 0 ? l + 1 : l; });
    consider_levels("the level never grows from one frontier to the next", [](double l) { return std::min(l, 1.0); });
    consider_levels("a vertex with no path to it is set to 0, and not to `unreached`",
                    [](double l) { return std::max(l, 0.0); });
    consider_levels("the levels are not all set to `unreached` before the search",
                    [](double l) { return l < 0 ? NAN : l; });
    if (diagnosis.name_formula()) return;

    // Later errors follow from the one nearest to the source.
    const int vertex = *std::ranges::min_element(diagnosis.wrong(), {},
                                                 [&](int each) { return right[each] < 0 ? max_rows : right[each]; });
    if (vertex == source) {
        support::say_cause(text("The source, vertex %d, has the level %g. It must be set to 0, and never changed.",
                                source, levels[source]));
    } else if (right[vertex] > 0) {
        support::say_seen(
            text("All levels below %g are right. Vertex %d has an edge from the last of them, but it %s.",
                 right[vertex], vertex,
                 levels[vertex] == unreached ? "is never reached" : text("has the level %g", levels[vertex]).c_str()));
    }
}
