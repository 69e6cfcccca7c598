#include <algorithm>
#include <map>

#include "formats/column_names.h"
#include "formats/field_values.h"
#include "formats/parquet/column_reader.h"
#include "formats/parquet/leaf_types.h"
#include "formats/parquet/page_values.h"
#include "formats/parquet/parquet.h"

namespace howdah {

using namespace parquet;

namespace {

/// `data_corrupted` is for the database's own files. A user's file is input like any other.
template <typename Read>
auto blaming_the_file(Read read) {
    try {
        return read();
    } catch (const Error& error) {
        if (error.state() != SqlState::data_corrupted) {
            throw;
        }
        throw Error(SqlState::bad_copy_file_format, "the Parquet data is damaged: {}", error.message());
    }
}

Footer read_footer_of(const UserFile& file) {
    constexpr std::size_t tail_bytes = sizeof(std::uint32_t) + magic.size();
    const std::uint64_t size = file.size();
    const std::string head = file.head(magic.size());
    if (head == "PARE") {
        throw Error(SqlState::feature_not_supported, "encrypted Parquet files are not supported");
    }
    if (head != magic) {
        throw Error(SqlState::bad_copy_file_format, "the data is not Parquet: it does not start with \"PAR1\"");
    }
    require_sound(size >= magic.size() + tail_bytes, "it is cut short");
    const Buffer tail = file.read(size - tail_bytes, tail_bytes);
    ByteReader in({tail.as<char>(), tail_bytes});
    const auto footer_bytes = in.read_fixed<std::uint32_t>();
    require_sound(in.rest() == magic, "it is cut short, and has no footer");
    require_sound(footer_bytes <= size - tail_bytes, "its footer is longer than the file");
    return read_footer({file.read(size - tail_bytes - footer_bytes, footer_bytes).as<char>(), footer_bytes});
}

/// Rows that must come in order keep other threads from going far into their own row groups. They can help here.
ReadAhead read_ahead_for(std::size_t columns, std::size_t threads) {
    constexpr std::size_t for_all_columns = 32 << 20;
    constexpr std::size_t for_one_column = 3 << 20;
    return {.bytes = threads > 1 ? std::min(for_all_columns / (columns + 1), for_one_column) : 0, .threads = threads};
}

std::optional<std::pair<Value, Value>> integer_bounds(const ColumnChunk& chunk, const SchemaElement& leaf) try {
    const std::size_t width = leaf.stored == StoredType::int32 ? 4 : 8;
    if (chunk.least.size() != width || chunk.greatest.size() != width) {
        return std::nullopt;
    }
    const auto bytes = std::make_shared<Arena>();
    const Vector both = from_stored(
        decode_values(bytes->store(chunk.least + chunk.greatest), bytes, 2, PageEncoding::plain, leaf), leaf);
    const std::pair bounds(both.value_at(0), both.value_at(1));
    return bounds.first.as_integer() <= bounds.second.as_integer() ? std::optional(bounds) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;  // A bound need not be a value of the type.
}

Vector converted(Vector values, const Type& type, const FormatOptions& options) {
    if (values.type().bare() == Type::fixed_string(16) && is_stored_as_16_bytes(type)) {
        values = from_16_bytes(values.flatten(), type);
    }
    return fit_to_column(values, type, options);
}

}  // namespace

struct ParquetFile::Contents {
    explicit Contents(UserFile its_file)
        : file(std::move(its_file)), footer(read_footer_of(file)), fields(read_fields(footer.schema)) {
        const std::uint64_t size = file.size();
        for (const RowGroup& group : footer.row_groups) {
            require_sound(group.columns.size() == fields.leaves.size(), "a row group does not match the schema");
            for (const ColumnChunk& chunk : group.columns) {
                require_sound(chunk.offset <= size && chunk.size <= size - chunk.offset,
                              "a column lies outside the file");
            }
        }
        for (const Field& field : fields.columns) {
            columns.push_back({field.name, field.type});
        }
    }

    UserFile file;
    Footer footer;
    FieldTree fields;
    Schema columns;
};

class ParquetFile::RowGroupReader {
public:
    RowGroupReader(std::shared_ptr<const Contents> contents, std::size_t row_group, Schema wanted,
                   FormatOptions options)
        : contents_(std::move(contents)),
          wanted_(std::move(wanted)),
          options_(std::move(options)),
          rows_left_(contents_->footer.row_groups[row_group].rows),
          entries_(contents_->fields.leaves.size()) {
        const FieldTree& tree = contents_->fields;
        const ReadAhead ahead = read_ahead_for(wanted_.size(), options_.threads());
        for (const NamedType& column : wanted_) {
            const std::optional<std::size_t> position = find_column(contents_->columns, column.name);
            const Field* field = fields_.emplace_back(position ? &tree.columns[*position] : nullptr);
            for (std::size_t leaf = field ? field->first_leaf : 0; field && leaf < field->end_leaf; ++leaf) {
                readers_.try_emplace(leaf, contents_->file, contents_->footer.row_groups[row_group].columns[leaf],
                                     tree.leaves[leaf], ahead);
            }
        }
    }

    std::optional<Chunk> next() {
        Chunk chunk{.rows = std::min(rows_left_, chunk_rows)};
        if (chunk.rows == 0) {
            return std::nullopt;
        }
        rows_left_ -= chunk.rows;
        for (auto& [leaf, reader] : readers_) {
            entries_[leaf] = reader.read(chunk.rows);
        }
        for (std::size_t i = 0; i < wanted_.size(); ++i) {
            chunk.columns.push_back(fields_[i] ? column(*fields_[i], wanted_[i].type, chunk.rows)
                                               : Vector::defaults(wanted_[i].type, chunk.rows));
        }
        return chunk;
    }

private:
    Vector column(const Field& field, const Type& type, std::size_t rows) const {
        Vector values = assemble(field, entries_);
        require_sound(values.size() == rows, "a column has another number of rows than its row group");
        try {
            return converted(std::move(values), type, options_);
        } catch (Error& error) {
            throw error.within(fmt::format("column \"{}\"", field.name));
        }
    }

    std::shared_ptr<const Contents> contents_;
    Schema wanted_;
    FormatOptions options_;
    std::uint64_t rows_left_;
    std::vector<const Field*> fields_;             // For each that is wanted; null if the file lacks it.
    std::map<std::size_t, ColumnReader> readers_;  // By leaf.
    std::vector<LeafEntries> entries_;
};

ParquetFile::ParquetFile(UserFile file)
    : contents_(blaming_the_file([&] { return std::make_shared<Contents>(std::move(file)); })) {}

Schema ParquetFile::columns() const {
    return contents_->columns;
}

std::uint64_t ParquetFile::rows() const {
    return contents_->footer.rows();
}

std::size_t ParquetFile::row_groups() const {
    return contents_->footer.row_groups.size();
}

std::optional<std::pair<Value, Value>> ParquetFile::bounds(std::size_t row_group, const NamedType& column) const {
    const std::optional<std::size_t> position = find_column(contents_->columns, column.name);
    const Field* field = position ? &contents_->fields.columns[*position] : nullptr;
    // A conversion may change the order, and so may a default in place of NULL.
    if (field == nullptr || field->type.is_nested() || field->type.bare() != column.type.bare() ||
        (field->type.is_nullable() && !column.type.is_nullable())) {
        return std::nullopt;
    }
    const SchemaElement& leaf = contents_->fields.leaves[field->first_leaf].element;
    const ColumnChunk& chunk = contents_->footer.row_groups[row_group].columns[field->first_leaf];
    const bool has_orders = contents_->footer.has_orders;
    if (leaf.stored == StoredType::int32 || leaf.stored == StoredType::int64) {
        return has_orders || leaf.is_signed ? integer_bounds(chunk, leaf) : std::nullopt;
    }
    const bool is_text = leaf.stored == StoredType::bytes && field->type.id() == TypeId::string;
    if (!is_text || !has_orders || chunk.greatest.empty() || chunk.least > chunk.greatest) {
        return std::nullopt;
    }
    return std::pair(Value::string(chunk.least), Value::string(chunk.greatest));
}

std::function<std::optional<Chunk>()> ParquetFile::read(std::size_t row_group, const Schema& wanted,
                                                        const FormatOptions& options) const {
    const auto reader = std::make_shared<RowGroupReader>(contents_, row_group, wanted, options);
    return [reader] { return blaming_the_file([&] { return reader->next(); }); };
}

}  // namespace howdah
