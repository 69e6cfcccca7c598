#include "storage/merge/sorting.h"

#include <algorithm>
#include <cstring>

#include "storage/encoding/string_interner.h"
#include "storage/merge/dictionary_union.h"
#include "storage/merge/key_reducer.h"
#include "storage/part/part_writer.h"

namespace howdah {
namespace {

/// Where rows stay together in stretches this long, on average, writing slices beats gathering row by row.
constexpr std::size_t min_stretch_rows = 128;
/// A gathered batch stays in the second-level cache until it is encoded.
constexpr std::size_t gather_rows = 16'384;

/// Smaller pieces would spend more on their dictionaries than they save.
constexpr std::size_t min_rows_for_dictionaries = 256;
/// Uniting dictionaries copies all their entries, which a few rows of a large one do not repay.
constexpr std::size_t united_entries_per_row = 4;

/// Rows that are neighbours both in a piece and in the sorted order.
struct Stretch {
    std::size_t piece = 0;
    std::size_t begin = 0;
    std::size_t count = 0;
};

/// `order` as stretches, or nothing if they would be too short.
std::optional<std::vector<Stretch>> find_stretches(const std::vector<Chunk>& pieces, Selection order) {
    std::vector<std::size_t> piece_ends;
    piece_ends.reserve(pieces.size());
    for (const Chunk& piece : pieces) {
        piece_ends.push_back(piece.rows + (piece_ends.empty() ? 0 : piece_ends.back()));
    }
    std::vector<Stretch> stretches;
    for (std::size_t i = 0; i < order.size(); i += stretches.back().count) {
        if (stretches.size() > order.size() / min_stretch_rows) {
            return std::nullopt;
        }
        const std::size_t piece = std::ranges::upper_bound(piece_ends, order[i]) - piece_ends.begin();
        const std::size_t left_in_piece = piece_ends[piece] - order[i];
        std::size_t count = 1;
        while (count < std::min(left_in_piece, order.size() - i) && order[i + count] == order[i] + count) {
            ++count;
        }
        stretches.push_back({piece, pieces[piece].rows - left_in_piece, count});
    }
    return stretches;
}

/// Takes one column out of all the pieces.
std::vector<Vector> extract_column(std::vector<Chunk>& pieces, std::size_t position) {
    std::vector<Vector> column;
    column.reserve(pieces.size());
    for (Chunk& piece : pieces) {
        column.push_back(std::exchange(piece.columns[position], {}));
    }
    return column;
}

/// Joins one column of all the pieces, and frees it there.
Vector join_column(const Type& type, std::vector<Chunk>& pieces, std::size_t position, std::size_t rows) {
    const std::vector<Vector> column = extract_column(pieces, position);
    if (DictionaryUnion::can_unite(column) && DictionaryUnion::count_entries(column) <= united_entries_per_row * rows) {
        return DictionaryUnion(column).concatenate(type, column);
    }
    return concatenate(type, column);
}

/// Requires: flat numbers.
bool has_one_value(const Vector& numbers) {
    const std::size_t width = width_of(numbers.type().physical());
    const char* bytes = numbers.values<char>();
    return numbers.nulls() == nullptr && std::memcmp(bytes, bytes + width, (numbers.size() - 1) * width) == 0;
}

/// Without a key, ClickHouse too leaves an insert's rows as they come.
bool is_left_as_it_is(const PartLayout& layout) {
    return layout.sorting_key.empty();
}

}  // namespace

Chunk sort_and_reduce(const PartLayout& layout, const MergeRule& rule, Chunk rows) {
    if (rows.rows == 0 || is_left_as_it_is(layout) || (rows.rows == 1 && rule.keeps_all_rows())) {
        return rows;
    }
    const KeyReducer reducer(layout, rule);
    Chunk deciding{.rows = rows.rows};
    for (const std::size_t position : reducer.columns()) {
        deciding.columns.push_back(rows.columns[position]);
    }
    const KeyReducer::Outcome outcome = reducer.decide(deciding, {.is_sorted = rows.rows == 1});

    const bool keeps_places = outcome.rows.size() == rows.rows && std::ranges::is_sorted(outcome.rows);
    for (std::size_t position = 0; position < rows.columns.size(); ++position) {
        if (const std::optional<std::size_t> decided = reducer.find(position)) {
            rows.columns[position] = outcome.values.columns[*decided];
        } else if (!keeps_places) {
            rows.columns[position] = rows.columns[position].take(outcome.rows);
        }
    }
    rows.rows = outcome.rows.size();
    return rows;
}

Chunk prepare_piece(Chunk rows) {
    if (rows.rows < min_rows_for_dictionaries) {
        return rows;
    }
    for (Vector& column : rows.columns) {
        if (!column.is_flat() || column.type().is_nested()) {
            continue;
        }
        if (column.type().is_string()) {
            column = dictionary_encode(column);
        } else if (column.type().physical() != Physical::string && has_one_value(column)) {
            column = column.slice(0, 1).compact().repeat(0, rows.rows);
        }
    }
    return rows;
}

void sort_and_reduce(std::vector<Chunk> pieces, const MergeRule& rule, PartWriter& writer) {
    const PartLayout& layout = *writer.layout();
    std::erase_if(pieces, [](const Chunk& piece) { return piece.rows == 0; });
    if (pieces.empty()) {
        return;
    }

    const KeyReducer reducer(layout, rule);
    Chunk deciding;
    for (const Chunk& piece : pieces) {
        deciding.rows += piece.rows;
    }
    if (is_left_as_it_is(layout)) {
        return writer.write({.count = deciding.rows, .are_last = true},
                            [&](std::size_t position, const PartWriter::ColumnSink& sink) {
                                std::ranges::for_each(extract_column(pieces, position), sink);
                            });
    }
    for (const std::size_t position : reducer.columns()) {
        deciding.columns.push_back(concatenate(layout.schema[position].type, extract_column(pieces, position)));
    }
    const KeyReducer::Outcome outcome = reducer.decide(std::exchange(deciding, {}), {});
    const Selection order = outcome.rows;
    const std::optional<std::vector<Stretch>> stretches = find_stretches(pieces, order);

    writer.write(
        {.count = order.size(), .are_last = true}, [&](std::size_t position, const PartWriter::ColumnSink& sink) {
            if (const std::optional<std::size_t> decided = reducer.find(position)) {
                sink(outcome.values.columns[*decided]);
            } else if (stretches) {
                const std::vector<Vector> column = extract_column(pieces, position);
                for (const Stretch& stretch : *stretches) {
                    sink(column[stretch.piece].slice(stretch.begin, stretch.count));
                }
            } else {
                const Vector column = join_column(layout.schema[position].type, pieces, position, order.size());
                for (std::size_t done = 0; done < order.size(); done += gather_rows) {
                    sink(column.take(order.subspan(done, std::min(gather_rows, order.size() - done))));
                }
            }
        });
}

}  // namespace howdah
