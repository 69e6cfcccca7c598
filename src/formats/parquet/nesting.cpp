// Between vectors, nested or Nullable, and the entries of their leaves.
#include <algorithm>
#include <array>
#include <numeric>

#include "formats/parquet/fields.h"

namespace howdah::parquet {
namespace {

Vector assemble_leaf(const Field& field, const LeafEntries& entries) {
    if (entries.values.size() == entries.count) {
        return field.type.is_nullable() ? entries.values.with_nulls({}) : entries.values;
    }
    CountedVector<std::uint32_t> sources(entries.count);
    CountedVector<std::uint8_t> nulls(entries.count);
    const Levels levels = field.levels;
    std::size_t rows = 0;
    std::uint32_t values = 0;
    for (const std::uint8_t definition : entries.definitions) {
        const bool is_defined = definition == levels.definition;
        sources[rows] = is_defined ? values : 0;
        nulls[rows] = is_defined ? 0 : 1;
        values += is_defined ? 1 : 0;
        rows += definition >= levels.presence ? 1 : 0;
    }
    const Vector spread = values > 0 ? entries.values.take(Selection(sources).first(rows))
                                     : Vector::defaults(field.type.bare(), rows).flatten();
    return field.type.is_nullable() ? spread.with_nulls(Buffer::adopt(std::move(nulls))) : spread;
}

/// A list that is NULL becomes an empty one.
Vector assemble_list(const Field& field, std::span<const LeafEntries> leaves) {
    const LeafEntries& entries = leaves[field.first_leaf];
    const Levels inner = field.children[0].levels;
    CountedVector<Slice> slices;
    std::uint32_t size = 0;
    for (std::size_t i = 0; i < entries.count; ++i) {
        if (entries.repetitions[i] <= field.levels.repetition && entries.definitions[i] >= field.levels.presence) {
            slices.push_back({size, 0});
        }
        if (entries.repetitions[i] <= inner.repetition && entries.definitions[i] >= inner.presence) {
            require_sound(!slices.empty(), "an element comes before its list");
            ++slices.back().size;
            ++size;
        }
    }
    const Vector elements = assemble(field.children[0], leaves).flatten();
    require_sound(elements.size() == size, "the levels of a list disagree");
    const std::size_t rows = slices.size();
    return Vector::from_slices(field.type, rows, Buffer::adopt(std::move(slices)), elements);
}

Vector assemble_tuple(const Field& field, std::span<const LeafEntries> leaves) {
    std::vector<Vector> fields;
    for (const Field& child : field.children) {
        fields.push_back(assemble(child, leaves).flatten());
        require_sound(fields.back().size() == fields.front().size(), "the fields of a group differ in their rows");
    }
    const std::size_t rows = fields.front().size();
    return Vector::from_fields(field.type, rows, std::move(fields));
}

/// Leaves out the values that are NULL, and raises the entries of the others to the next level.
void define_values(LeafEntries& entries, std::uint8_t level) {
    const std::uint8_t* nulls = entries.values.nulls();
    entries.definitions.resize(entries.count, level - 1);
    CountedVector<std::uint32_t> kept(entries.values.size() + 1);
    std::size_t count = 0;
    std::uint32_t row = 0;
    for (std::uint8_t& definition : entries.definitions) {
        if (definition == level - 1) {
            const std::uint8_t is_defined = nulls == nullptr || nulls[row] == 0 ? 1 : 0;
            definition += is_defined;
            kept[count] = row++;
            count += is_defined;
        }
    }
    const Vector values = entries.values.without_nulls();
    entries.values = count == values.size() ? values : values.take(Selection(kept).first(count));
}

/// An entry for each element of the lists, and one for each list that has none.
LeafEntries open_lists(const LeafEntries& lists, Levels outer) {
    LeafEntries entries;
    CountedVector<std::uint32_t> elements;
    const Slice* next = lists.values.values<Slice>();
    for (std::size_t i = 0; i < lists.count; ++i) {
        const std::uint8_t definition = lists.definitions.empty() ? outer.definition : lists.definitions[i];
        const Slice slice = definition == outer.definition ? *next++ : Slice();
        entries.count += std::max<std::size_t>(slice.size, 1);
        entries.repetitions.push_back(lists.repetitions.empty() ? 0 : lists.repetitions[i]);
        entries.repetitions.resize(entries.count, outer.repetition + 1);
        entries.definitions.resize(entries.count, definition + (slice.size > 0 ? 1 : 0));
        elements.resize(elements.size() + slice.size);
        std::iota(elements.end() - slice.size, elements.end(), slice.begin);
    }
    entries.values = lists.values.elements().take(elements);
    return entries;
}

/// `entries` have a value wherever the parent of `field` is defined, which is at `parent_level`.
void shred_entries(const Field& field, LeafEntries entries, std::uint8_t parent_level, std::span<LeafEntries> leaves) {
    entries.values = entries.values.flatten();
    if (field.levels.definition > parent_level) {
        define_values(entries, field.levels.definition);
    } else {
        entries.values = entries.values.without_nulls();
    }
    if (field.children.empty()) {
        leaves[field.first_leaf] = std::move(entries);
    } else if (field.type.id() != TypeId::tuple) {
        shred_entries(field.children[0], open_lists(entries, field.levels), field.levels.definition + 1, leaves);
    } else {
        for (std::size_t i = 0; i < field.children.size(); ++i) {
            shred_entries(field.children[i],
                          {entries.count, entries.definitions, entries.repetitions, entries.values.fields()[i]},
                          field.levels.definition, leaves);
        }
    }
}

}  // namespace

Vector assemble(const Field& field, std::span<const LeafEntries> leaves) {
    return field.children.empty()             ? assemble_leaf(field, leaves[field.first_leaf])
           : field.type.id() == TypeId::tuple ? assemble_tuple(field, leaves)
                                              : assemble_list(field, leaves);
}

void shred(const Field& field, const Vector& rows, std::span<LeafEntries> leaves) {
    shred_entries(field, {.count = rows.size(), .values = rows}, 0, leaves);
}

}  // namespace howdah::parquet
