// How alike two strings are.
#include <bitset>
#include <cmath>

#include "exec/functions/row_kernel.h"
#include "exec/functions/search/variants.h"
#include "exec/functions/strings/unicode.h"

namespace howdah {
namespace {

using Text = std::string_view;
using Characters = std::u32string;

/// The work for one row grows with the product of the lengths, and cannot be cancelled.
void check_lengths(std::size_t left, std::size_t right) {
    constexpr std::size_t most_pairs = std::size_t{1} << 28;
    if (left * right > most_pairs) {
        throw Error(SqlState::program_limit_exceeded, "strings of {} and {} characters are too long to compare", left,
                    right)
            .with_hint("The product of their lengths may be at most {}.", most_pairs);
    }
}

Characters code_points(Text text) {
    Characters points;
    while (!text.empty()) {
        points.push_back(take_code_point(text));
    }
    return points;
}

/// Levenshtein's distance; with `Swaps`, exchanging neighbours is one edit too.
template <bool Swaps, typename String>
std::uint64_t count_edits(const String& left, const String& right) {
    check_lengths(left.size(), right.size());
    thread_local std::vector<std::uint32_t> cells;
    cells.resize(3 * (right.size() + 1));
    std::uint32_t* older = cells.data();
    std::uint32_t* above = older + right.size() + 1;
    std::uint32_t* line = above + right.size() + 1;
    std::iota(above, line, 0);
    for (std::size_t i = 0; i < left.size(); ++i) {
        std::uint32_t best = line[0] = i + 1;
        for (std::size_t j = 0; j < right.size(); ++j) {
            best = std::min(best + 1, std::min(above[j + 1] + 1, above[j] + (left[i] != right[j] ? 1 : 0)));
            if (Swaps && i > 0 && j > 0 && left[i] == right[j - 1] && left[i - 1] == right[j]) {
                best = std::min(best, older[j - 1] + 1);
            }
            line[j + 1] = best;
        }
        older = std::exchange(above, std::exchange(line, older));
    }
    return above[right.size()];
}

/// Myers's algorithm (1999), which keeps a column of the table as bits. Requires: `left` has 1 to 64 bytes.
std::uint64_t count_edits_in_bits(Text left, Text right) {
    thread_local std::array<std::uint64_t, 256> places = {};  // All zeros between calls.
    for (std::size_t i = 0; i < left.size(); ++i) {
        places[static_cast<unsigned char>(left[i])] |= std::uint64_t{1} << i;
    }
    std::uint64_t rises = UINT64_MAX;
    std::uint64_t falls = 0;
    std::uint64_t distance = left.size();
    for (const unsigned char byte : right) {
        const std::uint64_t same = (((places[byte] & rises) + rises) ^ rises) | places[byte] | falls;
        const std::uint64_t gains = falls | ~(same | rises);
        const std::uint64_t losses = rises & same;
        distance += (gains >> (left.size() - 1) & 1) - (losses >> (left.size() - 1) & 1);
        rises = losses << 1 | ~(same | gains << 1 | 1);
        falls = (gains << 1 | 1) & same;
    }
    for (const unsigned char byte : left) {
        places[byte] = 0;
    }
    return distance;
}

std::uint64_t edit_distance(Text left, Text right) {
    return !left.empty() && left.size() <= 64 ? count_edits_in_bits(left, right) : count_edits<false>(left, right);
}
std::uint64_t edit_distance_utf8(Text left, Text right) {
    return is_ascii(left) && is_ascii(right) ? edit_distance(left, right)
                                             : count_edits<false>(code_points(left), code_points(right));
}
std::uint64_t damerau_distance(Text left, Text right) {
    return count_edits<true>(left, right);
}

std::uint64_t hamming_distance(Text left, Text right) noexcept {
    std::uint64_t distance = std::max(left.size(), right.size());
    for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
        distance -= left[i] == right[i] ? 1 : 0;
    }
    return distance;
}

/// As in ClickHouse, an empty string gives the length of the other.
double jaro(Text left, Text right) {
    if (left.empty() || right.empty()) {
        return static_cast<double>(left.size() + right.size());
    }
    check_lengths(left.size(), right.size());
    const std::size_t reach = std::max<std::size_t>(std::max(left.size(), right.size()) / 2, 1) - 1;
    thread_local std::string matched;
    thread_local std::string is_taken;
    matched.clear();
    is_taken.assign(right.size(), 0);
    for (std::size_t i = 0; i < left.size(); ++i) {
        for (std::size_t j = i - std::min(i, reach); j < std::min(right.size(), i + reach + 1); ++j) {
            if (left[i] == right[j] && std::exchange(is_taken[j], 1) == 0) {
                matched += left[i];
                break;
            }
        }
    }
    double swaps = 0;
    for (std::size_t j = 0, next = 0; j < right.size(); ++j) {
        swaps += is_taken[j] != 0 && right[j] != matched[next++] ? 0.5 : 0;
    }
    const auto matches = static_cast<double>(matched.size());
    return matched.empty() ? 0
                           : 1.0 / 3 * (matches / left.size() + matches / right.size() + (matches - swaps) / matches);
}

double jaro_winkler(Text left, Text right) {
    const double similarity = jaro(left, right);
    const auto prefix = std::ranges::mismatch(left.substr(0, 4), right).in1 - left.begin();
    return similarity > 0.7 ? similarity + prefix * 0.1 * (1 - similarity) : similarity;
}

std::bitset<256> bytes_in(Text text) {
    std::bitset<256> bytes;
    for (const unsigned char byte : text) {
        bytes[byte] = true;
    }
    return bytes;
}

double jaccard_index(Text left, Text right) noexcept {
    const std::bitset<256> lefts = bytes_in(left);
    const std::bitset<256> rights = bytes_in(right);
    return left.empty() ? 0 : static_cast<double>((lefts & rights).count()) / (lefts | rights).count();
}

/// Requires: both are sorted.
template <typename List>
double count_common(const List& left, const List& right) {
    List common;
    std::ranges::set_intersection(left, right, std::back_inserter(common));
    return common.size();
}

double jaccard_index_utf8(Text left, Text right) {
    const auto distinct = [](Characters points) {
        std::ranges::sort(points);
        points.erase(std::ranges::unique(points).begin(), points.end());
        return points;
    };
    const Characters lefts = distinct(code_points(left));
    const Characters rights = distinct(code_points(right));
    const double common = count_common(lefts, rights);
    return left.empty() ? 0 : common / (lefts.size() + rights.size() - common);
}

std::uint16_t distinct_bytes(Text text) noexcept {
    return bytes_in(text).count();
}

double byte_entropy(Text text) noexcept {
    std::array<std::uint32_t, 256> counts = {};
    for (const unsigned char byte : text) {
        ++counts[byte];
    }
    double entropy = 0;
    for (const unsigned char byte : text) {
        if (const double share = static_cast<double>(std::exchange(counts[byte], 0)) / text.size(); share > 0) {
            entropy -= share * std::log2(share);
        }
    }
    return entropy;
}

/// The runs of four bytes, or of three code points, sorted.
template <bool Utf8>
CountedVector<std::uint64_t> sorted_ngrams(Text text) {
    CountedVector<std::uint64_t> ngrams;
    std::uint64_t window = 0;
    for (std::size_t seen = 1; !text.empty(); ++seen) {
        if constexpr (Utf8) {
            window = (window << 21 | (take_code_point(text) & 0x1FFFFF)) & INT64_MAX;
        } else {
            window = (window << 8 | static_cast<unsigned char>(text[0])) & UINT32_MAX;
            text.remove_prefix(1);
        }
        if (seen >= (Utf8 ? 3 : 4)) {
            ngrams.push_back(window);
        }
    }
    std::ranges::sort(ngrams);
    return ngrams;
}

template <bool Utf8, bool Searches>
float compare_ngrams(Text text, Text needle) {
    const auto texts = sorted_ngrams<Utf8>(text);
    const auto needles = sorted_ngrams<Utf8>(needle);
    const auto common = static_cast<float>(count_common(texts, needles));
    const auto total = static_cast<float>(needles.size() + (Searches ? 0 : texts.size()));
    return Searches ? 1 - (total - common) / std::max(total, 1.0F) : (total - 2 * common) / std::max(total, 1.0F);
}

}  // namespace

void register_distance_functions(FunctionRegistry& registry) {
    registry.add({.name = "editDistance",
                  .aliases = {"levenshteinDistance", "levenshtein"},
                  .takes = "string, string",
                  .summary = "The fewest bytes to insert, delete or replace to make one of the other.",
                  .example = {"editDistance('kitten', 'sitting')", "3"},
                  .bind = row_kernel<edit_distance>});
    registry.add({.name = "editDistanceUTF8",
                  .aliases = {"levenshteinDistanceUTF8"},
                  .takes = "string, string",
                  .summary = "As editDistance, in code points.",
                  .example = {"editDistanceUTF8('café', 'cafe')", "1"},
                  .bind = row_kernel<edit_distance_utf8>});
    registry.add({.name = "damerauLevenshteinDistance",
                  .takes = "string, string",
                  .summary = "As editDistance, where swapping neighbours is one edit.",
                  .example = {"damerauLevenshteinDistance('form', 'from')", "1"},
                  .bind = row_kernel<damerau_distance>});
    registry.add({.name = "byteHammingDistance",
                  .aliases = {"mismatches"},
                  .takes = "string, string",
                  .summary = "Counts the places at which the bytes differ.",
                  .example = {"byteHammingDistance('abc', 'ax')", "2"},
                  .bind = row_kernel<hamming_distance>});
    registry.add({.name = "jaroSimilarity",
                  .takes = "string, string",
                  .summary = "Jaro's measure of likeness, from 0 to 1.",
                  .example = {"round(jaroSimilarity('martha', 'marhta'), 3)", "0.944"},
                  .bind = row_kernel<jaro>});
    registry.add({.name = "jaroWinklerSimilarity",
                  .takes = "string, string",
                  .summary = "As jaroSimilarity, with more weight on a common start.",
                  .example = {"round(jaroWinklerSimilarity('martha', 'marhta'), 3)", "0.961"},
                  .bind = row_kernel<jaro_winkler>});
    registry.add({.name = "stringJaccardIndex",
                  .takes = "string, string",
                  .summary = "The share of all their distinct bytes that both have.",
                  .example = {"stringJaccardIndex('abc', 'bcd')", "0.5"},
                  .bind = row_kernel<jaccard_index>});
    registry.add({.name = "stringJaccardIndexUTF8",
                  .takes = "string, string",
                  .summary = "As stringJaccardIndex, by code points.",
                  .example = {"stringJaccardIndexUTF8('é', 'éa')", "0.5"},
                  .bind = row_kernel<jaccard_index_utf8>});
    registry.add({.name = "stringBytesUniq",
                  .takes = "string",
                  .summary = "Counts the distinct bytes.",
                  .example = {"stringBytesUniq('howdah')", "5"},
                  .bind = row_kernel<distinct_bytes>});
    registry.add({.name = "stringBytesEntropy",
                  .takes = "string",
                  .summary = "Shannon's entropy of the bytes, in bits.",
                  .example = {"stringBytesEntropy('abcd')", "2"},
                  .bind = row_kernel<byte_entropy>});
    add_search_variants(
        registry,
        {.name = "ngramDistance",
         .takes = "string, string",
         .summary = "The share of their runs of four bytes (three code points) that they do not have in common.",
         .example = {"('howdah', 'howdah')", "0"},
         .bind = row_kernel<compare_ngrams<false, false>>},
        row_kernel<compare_ngrams<true, false>>);
    add_search_variants(
        registry,
        {.name = "ngramSearch",
         .takes = "string, needle",
         .summary = "The share of the needle's runs of four bytes (three code points) that the string has.",
         .example = {"('a howdah', 'howdah')", "1"},
         .bind = row_kernel<compare_ngrams<false, true>>},
        row_kernel<compare_ngrams<true, true>>);
}

}  // namespace howdah
