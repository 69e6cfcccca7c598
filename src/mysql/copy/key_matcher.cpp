#include "mysql/copy/key_matcher.h"

#include "core/ascii.h"

namespace howdah::mysql {

static Fault depends_on_collation() {
    return Fault("which rows it reaches depends on a collation");
}

KeyMatcher::KeyMatcher(Chunk keys, const SourceTable& table, const Table& stored, std::vector<std::size_t> columns)
    : keys_(std::move(keys)), columns_(std::move(columns)) {
    std::vector<Vector> values(keys_.columns.begin(), keys_.columns.end() - 1);
    const auto has_type_of = [&](const Vector& key, std::size_t column) {
        return key.type().bare() == stored.definition.columns[column].type.bare();
    };
    if (columns_.empty() || !std::ranges::equal(values, columns_, has_type_of)) {
        throw Fault("its columns differ from those that it refers to");
    }
    for (const std::size_t column : columns_) {
        is_text_.push_back(table.columns[column].kind == Kind::text);
    }
    const KeyIndex& index = index_.emplace(folded(values), keys_.rows);
    rows_of_key_.resize(index.distinct_keys());
    for (std::uint32_t row = 0; row < keys_.rows; ++row) {
        rows_of_key_[index.row_keys()[row]].push_back(row);
        if (const Value first = values[0].value_at(row); first.is_integer()) {
            first_values_.push_back(first.as_integer());
        }
    }
    for (RowList& rows : rows_of_key_) {
        std::ranges::sort(rows, {}, [&](std::uint32_t row) { return version_of(row); });
    }
    std::ranges::sort(first_values_);
}

std::vector<Vector> KeyMatcher::folded(std::vector<Vector> columns) const {
    for (std::size_t index = 0; index < columns.size(); ++index) {
        Vector& values = columns[index];
        if (!is_text_[index]) {
            values = values.flatten();
            continue;
        }
        VectorBuilder result(values.type());
        for (std::size_t row = 0; row < values.size(); ++row) {
            const std::string_view text = values.is_null(row) ? "" : values.string_at(row);
            if (!is_ascii(text)) {
                throw depends_on_collation();
            }
            values.is_null(row) ? result.append_null()
                                : result.append_string(ascii_lower(text.substr(0, text.find_last_not_of(' ') + 1)));
        }
        values = result.finish();
    }
    return columns;
}

bool KeyMatcher::may_match(const Part& part, std::size_t block) const {
    const std::optional<IntegerRange> range = part.summary(columns_[0], block).range;
    if (!range) {
        return true;
    }
    const auto least = std::ranges::lower_bound(first_values_, range->min);
    return least != first_values_.end() && *least <= range->max;
}

RowList KeyMatcher::match(const Part& part, std::size_t block) const {
    if (!may_match(part, block)) {
        return {};
    }
    std::vector<ColumnId> wanted(columns_.begin(), columns_.end());
    wanted.push_back(part.schema().size() - 1);
    const Chunk rows = read_block(part, block, wanted);
    const Vector versions = rows.columns.back().flatten();
    std::vector<Vector> values(columns_.size());
    std::ranges::transform(columns_, values.begin(), [&](std::size_t column) { return rows.columns[column]; });

    RowList matches(rows.rows);
    index_->find(folded(values), rows.rows, matches.data());
    for (std::size_t row = 0; row < rows.rows; ++row) {
        if (matches[row] == no_match) {
            continue;
        }
        const RowList& candidates = rows_of_key_[matches[row]];
        const auto later = std::ranges::upper_bound(candidates, versions.values<std::uint64_t>()[row], {},
                                                    [&](std::uint32_t key) { return version_of(key); });
        matches[row] = later == candidates.end() ? no_match : *later;
        for (std::size_t index = 0; index < values.size() && later != candidates.end(); ++index) {
            if (is_text_[index] && values[index].string_at(row) != keys_.columns[index].string_at(*later)) {
                throw depends_on_collation();
            }
        }
    }
    return std::ranges::count(matches, no_match) == std::ssize(matches) ? RowList() : matches;
}

}  // namespace howdah::mysql
