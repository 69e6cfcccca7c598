#include "exec/engines/column_options.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "core/ascii.h"
#include "core/error.h"
#include "exec/engines/columns.h"
#include "exec/engines/table_settings.h"
#include "sql/printer.h"

namespace howdah {
namespace {

using Kind = SkipIndex::Kind;
using Method = Compression::Method;

constexpr std::size_t max_rows_per_entry = std::size_t{1} << 20;
constexpr std::size_t max_filter_bytes = std::size_t{1} << 24;

/// The constant numbers that a codec or an index type is given.
class Arguments {
public:
    Arguments(const ast::Name& owner, const ast::Expressions& arguments, std::size_t least, std::size_t most)
        : owner_(owner), arguments_(arguments) {
        if (arguments.size() < least || arguments.size() > most) {
            throw Error(SqlState::invalid_table_definition, "{} takes {}{} argument{}", owner.text,
                        least == most ? "" : "at most ", most, most == 1 ? "" : "s")
                .at(owner.offset);
        }
    }

    double number(std::size_t index, std::string_view meaning, double least, double most, double if_absent = 0) const {
        if (index >= arguments_.size()) {
            return if_absent;
        }
        const ExpressionPointer bound = bind_stored(*arguments_[index], Schema());
        const bool is_number = bound->is_constant() && (bound->type.is_integer() || bound->type.is_float());
        const Value value = is_number ? bound->constant.value_at(0) : Value();
        const double number = value.is_integer() ? static_cast<double>(value.as_integer())
                              : value.is_real()  ? value.as_real()
                                                 : NAN;
        if (!(least <= number && number <= most)) {
            throw Error(SqlState::invalid_table_definition, "the {} of {} must be from {} to {}, not {}", meaning,
                        owner_.text, least, most, to_sql(*arguments_[index]))
                .at(arguments_[index]->offset);
        }
        return number;
    }

private:
    const ast::Name& owner_;
    const ast::Expressions& arguments_;
};

struct Codec {
    std::string_view name;
    std::optional<Method> method;  // None for those that transform numbers, which each block's encoding does anyway.
    unsigned most_level = 0;
};

constexpr std::array codecs = {
    Codec{"Default", Method::usual},
    Codec{"LZ4", Method::usual},
    Codec{"NONE", Method::none},
    Codec{"LZ4HC", Method::lz4_high, 12},
    Codec{"ZSTD", Method::zstd, 22},
    Codec{"Delta"},
    Codec{"DoubleDelta"},
    Codec{"FPC"},
    Codec{"GCD"},
    Codec{"Gorilla"},
    Codec{"T64"},
};

Compression compression_of(const ColumnDefinition& column) {
    Compression compression;
    for (const ast::ExpressionPtr& written : column.codecs) {
        const auto* call = written->as<ast::Call>();
        const ast::Name name{.text = call != nullptr ? call->name : to_sql(*written), .offset = written->offset};
        const auto* codec = std::ranges::find_if(
            codecs, [&](const Codec& known) { return equal_ignoring_case(known.name, name.text); });
        if (codec == codecs.end()) {
            throw Error(SqlState::feature_not_supported, "codec {} is not supported", name.text)
                .with_hint("Use NONE, LZ4, LZ4HC or ZSTD.")
                .at(name.offset);
        }
        if (codec->method) {
            const ast::Expressions given = call != nullptr ? call->arguments : ast::Expressions();
            const Arguments arguments(name, given, 0, codec->most_level > 0 ? 1 : 0);
            compression = {*codec->method,
                           static_cast<std::uint8_t>(arguments.number(0, "level", 0, codec->most_level))};
        }
    }
    return compression;
}

SkipIndex filter_of_values(const Arguments& arguments) {
    const double hashes = -std::log2(arguments.number(0, "rate of false positives", 1e-9, 1, 0.025));
    return {.kind = Kind::values,
            .size = static_cast<std::size_t>(hashes / std::numbers::ln2) + 1,
            .hashes = std::max<std::size_t>(1, std::lround(hashes))};
}

/// The last argument is a seed, which changes nothing that a query can see.
SkipIndex filter_of_text(Kind kind, const Arguments& arguments) {
    const std::size_t first = kind == Kind::ngrams ? 1 : 0;
    return {.kind = kind,
            .size = static_cast<std::size_t>(arguments.number(first, "size in bytes", 1, max_filter_bytes)),
            .hashes = static_cast<std::size_t>(arguments.number(first + 1, "number of hashes", 1, 32)),
            .ngram_length = first == 0 ? 0 : static_cast<std::size_t>(arguments.number(0, "n-gram length", 1, 64))};
}

SkipIndex index_of_type(const ast::IndexDeclaration& declared) {
    const std::string type = ascii_lower(declared.type.text);
    const auto arguments = [&](std::size_t least, std::size_t most) {
        return Arguments(declared.type, declared.arguments, least, most);
    };
    if (type == "minmax") {
        arguments(0, 0);
        return {.kind = Kind::minmax};
    }
    if (type == "set") {
        const auto most = static_cast<std::size_t>(arguments(1, 1).number(0, "size", 0, 1e18));
        return {.kind = Kind::set, .size = most == 0 ? max_rows_per_entry : most};
    }
    if (type == "bloom_filter") {
        return filter_of_values(arguments(0, 1));
    }
    if (type == "tokenbf_v1") {
        return filter_of_text(Kind::tokens, arguments(3, 3));
    }
    if (type == "ngrambf_v1") {
        return filter_of_text(Kind::ngrams, arguments(4, 4));
    }
    throw Error(SqlState::feature_not_supported, "index type {} is not supported", declared.type.text)
        .with_hint("Use minmax, set, bloom_filter, tokenbf_v1 or ngrambf_v1.")
        .at(declared.type.offset);
}

bool can_index(Kind kind, const Type& type) {
    const Type& scalar = type.id() == TypeId::array ? type.element() : type;
    if (scalar.id() == TypeId::aggregate_function) {
        return false;
    }
    return kind == Kind::minmax || kind == Kind::set ||
           (kind == Kind::values ? !scalar.is_nested() : scalar.is_string());
}

}  // namespace

std::vector<TableIndex> bind_skip_indexes(const TableDefinition& definition) {
    const std::size_t granule = std::max<std::size_t>(1, table_setting(definition.storage, "index_granularity", 8192));
    std::vector<TableIndex> indexes;
    std::set<std::string_view> names;
    for (const ast::IndexDeclaration& declared : definition.storage.indexes) {
        if (!names.insert(declared.name.text).second) {
            throw Error(SqlState::duplicate_object, "index \"{}\" already exists", declared.name.text)
                .at(declared.name.offset);
        }
        SkipIndex index = index_of_type(declared);
        index.rows_per_entry = std::min(max_rows_per_entry,
                                        granule * std::clamp<std::size_t>(declared.granularity, 1, max_rows_per_entry));
        for (const ast::ExpressionPtr& element : ast::key_elements(declared.expression)) {
            const ExpressionPointer bound = bind_stored(*element, definition);
            const auto refusal = [&](std::string_view fault) {
                return Error(SqlState::invalid_table_definition, "{} in index \"{}\" {}", to_sql(*element),
                             declared.name.text, fault)
                    .at(element->offset);
            };
            if (bound->is_constant() || !is_deterministic(*element, *bound)) {
                throw refusal("must be deterministic, and read a column");
            }
            if (!can_index(index.kind, bound->type)) {
                throw refusal(
                    fmt::format("has type {}, which {} cannot index", bound->type.name(), declared.type.text));
            }
            indexes.push_back({bound, index});
        }
    }
    return indexes;
}

std::vector<ColumnOptions> column_options(const TableDefinition& definition) {
    std::vector<ColumnOptions> options(definition.columns.size());
    for (std::size_t column = 0; column < options.size(); ++column) {
        options[column].compression = compression_of(definition.columns[column]);
    }
    for (const auto& [expression, index] : bind_skip_indexes(definition)) {
        if (expression->is_column()) {
            options[expression->column].skip_indexes.push_back(index);
        }
    }
    return options;
}

}  // namespace howdah
