// Looks for the cause of a wrong attention, when the grader asks for it. You need not read this file.
#pragma once

#include "attention.hpp"
#include "terms.hpp"

using support::text;
using support::Values;

// Attention with an online softmax, or a wrong form of it.
struct Attention {
    Shape shape;
    const double *q, *k, *v;
    double scale = 0.125;
    int dot_length = head_size;
    int mask_shift = 0;       // how many more keys each query sees
    int tile = max_cols;      // keys
    bool pads_tiles = false;  // with keys and values of 0
    bool corrects_sum = true;
    bool corrects_output = true;
    bool keeps_sum = true;  // from one tile to the next
    bool keeps_output = true;
    bool divides = true;
    bool shares_weights = true;  // or else each lane uses its own for all keys
    bool has_heads_outermost = false;
    bool reads_first_head = false;

    int vector_at(int token, int tokens, int head) const {
        return (has_heads_outermost ? head * tokens + token : token * shape.heads + head) * head_size;
    }

    [[gnu::cold]] double score(int query, int key, int head) const {
        if (shape.causal && key > query + shape.keys - shape.queries + mask_shift) return -INFINITY;
        if (key >= shape.keys) return 0;
        const double* const a = q + vector_at(query, shape.queries, head);
        const double* const b = k + vector_at(key, shape.keys, head);
        double dot = 0;
        for (int i = 0; i < dot_length; ++i) dot += a[i] * b[i];
        return dot * scale;
    }

    [[gnu::cold]] void attend(int query, int head, double* out) const {
        double largest = -INFINITY;
        double sum = 0;
        for (int first = 0; first < shape.keys; first += tile) {
            Values scores;
            for (int key = first; key < first + tile && (pads_tiles || key < shape.keys); ++key)
                scores.push_back(score(query, key, head));
            const double new_largest = std::max(largest, std::ranges::max(scores));
            const double correction = std::exp(largest - new_largest);
            largest = new_largest;
            sum *= !keeps_sum ? 0 : corrects_sum ? correction : 1;
            for (int i = 0; i < head_size; ++i) out[i] *= !keeps_output ? 0 : corrects_output ? correction : 1;
            for (int key = first; key < first + std::ssize(scores); ++key) {
                const double weight = std::exp(scores[key - first] - largest);
                sum += weight;
                for (int i = 0; i < head_size && key < shape.keys; ++i) {
                    const double own = shares_weights                ? weight
                                       : i % 32 < std::ssize(scores) ? std::exp(scores[i % 32] - largest)
                                                                     : 0;
                    out[i] += own * v[vector_at(key, shape.keys, head) + i];
                }
            }
        }
        for (int i = 0; i < head_size && divides; ++i) out[i] /= sum;
    }

    [[gnu::cold]] Values result() const {
        Values out(shape.queries * shape.heads * head_size);
        for (int query = 0; query < shape.queries; ++query) {
            for (int head = 0; head < shape.heads; ++head)
                attend(query, reads_first_head ? 0 : head, &out[vector_at(query, shape.queries, head)]);
        }
        return out;
    }
};

[[gnu::cold]] inline void consider_wrong_attentions(const Attention& right, bool is_fused,
                                                    support::Diagnosis& diagnosis) {
    const auto consider = [&](const std::string& mistake, const std::function<void(Attention&)>& change) {
        Attention wrong = right;
        change(wrong);
        diagnosis.consider(wrong.result(), mistake);
    };
    const Shape shape = right.shape;
    consider("the scores are not divided by sqrt(head_size)", [](Attention& a) { a.scale = 1; });
    consider("the scores are divided by head_size, and not by its square root, or are scaled twice",
             [](Attention& a) { a.scale = 1.0 / head_size; });
    consider("the scores are multiplied by sqrt(head_size), and not divided by it", [](Attention& a) { a.scale = 8; });
    consider("the scores are divided by the square root of the number of keys, and not of head_size",
             [&](Attention& a) { a.scale = 1 / std::sqrt(shape.keys); });
    consider(
        "all the scores of a query are equal, as when the scale is 0 after a division of integers, every score uses "
        "the same key, or each thread subtracts its own score as the maximum",
        [](Attention& a) { a.scale = 0; });
    consider("the powers have the base 2, and not e", [](Attention& a) { a.scale *= std::log(2.0); });
    consider("a score covers only the first 32 elements of its two vectors", [](Attention& a) { a.dot_length = 32; });
    consider("a score leaves out the last element of its two vectors", [](Attention& a) { a.dot_length -= 1; });
    consider("k and v are swapped", [](Attention& a) { std::swap(a.k, a.v); });
    consider("k is used in place of v", [](Attention& a) { a.v = a.k; });
    consider("v is used in place of k", [](Attention& a) { a.k = a.v; });
    consider("the output is never divided by the sum of the weights", [](Attention& a) { a.divides = false; });
    consider("the arrays are indexed as [head][token]. They are [token][head]",
             [](Attention& a) { a.has_heads_outermost = true; });
    consider("every head reads the vectors of head 0", [](Attention& a) { a.reads_first_head = true; });
    if (shape.causal) {
        // With equal scores of 0, as in the cases, these two mistakes give the same result.
        consider(
            "hidden keys get a weight too. Either the causal mask is not applied, or a hidden key gets the score 0 in "
            "place of -INFINITY",
            [](Attention& a) { a.shape.causal = false; });
        consider("the mask hides one key too many. Query i sees the keys 0 to i + keys - queries, inclusive",
                 [](Attention& a) { a.mask_shift = -1; });
        consider("the mask hides one key too few. Query i sees the keys 0 to i + keys - queries",
                 [](Attention& a) { a.mask_shift = 1; });
        consider("the mask lacks the offset keys - queries. Query i sees the keys 0 to i + keys - queries",
                 [&](Attention& a) { a.mask_shift = shape.queries - shape.keys; });
    } else {
        consider("the mask is applied although shape.causal is false", [](Attention& a) { a.shape.causal = true; });
    }
    if (!is_fused) return;
    consider(
        "each lane multiplies the v of every key by its own weight. It needs that key's weight, from the lane that has "
        "it",
        [](Attention& a) { a.tile = 32, a.shares_weights = false; });
    for (const int tile : {1, 8, 16, 32, 64, 128}) {
        const auto with_tiles = [&](const char* mistake, std::initializer_list<bool Attention::*> flipped) {
            consider(mistake, [&](Attention& a) {
                a.tile = tile;
                for (const auto flag : flipped) a.*flag = !(a.*flag);
            });
        };
        with_tiles(
            "the keys past the end of the last tile get the score 0. They must get -INFINITY, so that their weight is "
            "0",
            {&Attention::pads_tiles});
        if (tile >= shape.keys) continue;
        with_tiles("the sum so far is not multiplied by exp(old maximum - new maximum) when the maximum rises",
                   {&Attention::corrects_sum});
        with_tiles("the output so far is not multiplied by exp(old maximum - new maximum) when the maximum rises",
                   {&Attention::corrects_output});
        with_tiles(
            "the correction exp(old maximum - new maximum) is missing, or is always 1 because the old maximum is "
            "overwritten first",
            {&Attention::corrects_sum, &Attention::corrects_output});
        with_tiles("the sum of the weights starts again at each tile", {&Attention::keeps_sum});
        with_tiles("the output starts again at each tile", {&Attention::keeps_output});
    }
}

// Runs the work with the same q and k, and another v.
using Attend = std::function<Values(const Values&)>;

// The weight of each key for one query and head. Each element of a vector of v picks out one key.
[[gnu::cold]] inline Values weights_in(const Attend& attend, Shape shape, int query, int head) {
    Values weights;
    for (int first = 0; first < shape.keys; first += head_size) {
        const int count = std::min(head_size, shape.keys - first);
        Values v(shape.keys * shape.heads * head_size);
        for (int i = 0; i < count; ++i) v[((first + i) * shape.heads + head) * head_size + i] = 1;
        const Values out = attend(v);
        const auto start = out.begin() + (query * shape.heads + head) * head_size;
        weights.insert(weights.end(), start, start + count);
    }
    return weights;
}

[[gnu::cold]] inline void explain_weights(const Attention& right, const Attend& attend, int query, int head) {
    const Shape shape = right.shape;
    const Attend attend_rightly = [&](const Values& v) {
        Attention other = right;
        other.v = v.data();
        return other.result();
    };
    const Values found = weights_in(attend, shape, query, head);
    const Values wanted = weights_in(attend_rightly, shape, query, head);
    support::Indices missing, extra;
    std::vector<int> times;
    int alike = 0;  // how many of the first keys have weights in the right proportion
    double total = 0;
    for (int key = 0; key < shape.keys; ++key) {
        if (wanted[key] > 0 && found[key] == 0) missing.push_back(key);
        if (wanted[key] == 0 && found[key] != 0) extra.push_back(key);
        if (wanted[key] > 0) times.push_back(found[key] != 0);
        if (alike == key && std::abs(found[key] * wanted[0] - found[0] * wanted[key]) <= 1e-2 * found[0] * wanted[key])
            ++alike;
        total += found[key];
    }
    if (total == 0 || !std::isfinite(total)) return;
    const std::string seen =
        text("The driver ran your code on other values of v, to see the weights of query %d in head %d.", query, head);
    const auto say = [&](const std::string& what, const std::string& cause) {
        support::say({{seen + " " + what}, cause});
    };
    if (!extra.empty()) {
        say(text("It should not see %s.", support::list_elements({"key"}, extra).c_str()),
            "The mask is wrong. Query i sees the keys 0 to i + keys - queries.");
    } else if (!missing.empty()) {
        const bool repeats_a_tile = alike < missing.front() && missing.front() >= 8 && missing.back() == shape.keys - 1;
        say(text("These have no weight: %s.", support::list_elements({"key"}, missing).c_str()),
            repeats_a_tile ? "The first tile of v is used for all tiles: its index lacks the offset of the tile."
            : shape.causal ? "The mask, or the end of the loop over the keys, hides too many. Query i sees the keys 0 "
                             "to i + keys - queries."
                           : support::cause_of_counts(times, true));
    } else if (alike == shape.keys && std::abs(total - 1) > 3e-3) {
        say(text("They are in the right proportion, but add up to %.4g.", total),
            "The sum that divides them is wrong. Check how it starts, what goes into it, and that every thread has all "
            "of it.");
    } else if (alike >= 8 && alike < shape.keys) {
        say(text("Only those of the first %d keys are in the right proportion.", alike),
            "The step to the next tile is wrong. Check the offset of the tile of k, and the correction exp(old maximum "
            "- new maximum).");
    } else if (alike < shape.keys) {
        say(text("Key %d has the weight %.4g, and should have %.4g. They add up to %.4g.", alike, found[alike],
                 wanted[alike], total),
            std::abs(total - 1) > 3e-3
                ? ""
                : "The softmax is applied to wrong scores. Check the indices into q and k, the dot product and its "
                  "scale, and that each row of scores is read from where it was stored.");
    }
}

[[gnu::cold]] inline void explain_attention(const Attention& right, bool is_fused, const Values& out,
                                            const Attend& attend) {
    const Shape shape = right.shape;
    const int width = shape.heads * head_size;
    support::Diagnosis diagnosis({"out", width}, out, right.result(), 3e-3);
    if (diagnosis.wrong().empty()) return;
    const int index = diagnosis.wrong().front();
    const int query = index / width, head = index % width / head_size;
    const double score = right.score(query, 0, head);
    if (!std::isfinite(out[index]) && std::abs(score) > 88) {
        return support::say_guess(
            text("The scores are about %g, and expf overflows or gives 0 there. Subtract the largest score so far, "
                 "and let that maximum start at -INFINITY, and not at 0.",
                 score));
    }
    consider_wrong_attentions(right, is_fused, diagnosis);
    if (diagnosis.name_formula() || diagnosis.name_misplaced_values()) return;
    if (!std::isnan(out[index])) return explain_weights(right, attend, query, head);
    support::say_guess(
        text("A NaN comes from 0 / 0, from 0 times infinity, or from infinity minus infinity. Check that no maximum is "
             "taken over hidden keys alone, as it is if the lanes do not combine theirs%s.",
             is_fused ? ", and that the correction is exp(old maximum - new maximum), "
                        "in that order, which is 0 at the first tile"
                      : ""));
}
