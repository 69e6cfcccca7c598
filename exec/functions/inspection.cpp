// Functions for checking data and for studying queries.
#include "exec/functions/characters.h"
#include "exec/functions/encodings/value_bytes.h"
#include "exec/functions/row_kernel.h"
#include "formats/formats.h"

namespace howdah {
namespace {

BoundFunction bind_throw_if(const CallSite& call) {
    call.require_count(1, 2);
    const std::string message = call.size() > 1 ? call.constant_string(1) : "the value passed to throwIf is not zero";
    const auto check = [message](const Vector& condition) {
        const Rows<std::uint8_t> holds(condition);
        for (std::size_t row = 0; row < condition.size(); ++row) {
            if (holds[row] != 0) {
                throw Error(SqlState::raise_exception, "{}", message);
            }
        }
        return Vector::defaults(TypeId::uint8, condition.size());
    };
    return {
        .result = TypeId::uint8, .parameters = {condition_type(call, 0)}, .kernel = on_first(check), .may_throw = true};
}

BoundFunction bind_materialize(const CallSite& call) {
    call.require_count(1);
    return {.result = call.type(0), .kernel = on_first(std::mem_fn(&Vector::flatten)), .is_deterministic = false};
}

BoundFunction bind_identity(const CallSite& call) {
    call.require_count(1);
    return relabel(call.type(0), call.type(0));
}

BoundFunction bind_is_constant(const CallSite& call) {
    call.require_count(1);
    return always(TypeId::uint8, Value::integer(call.is_constant(0) ? 1 : 0));
}

BoundFunction bind_visible_width(const CallSite& call) {
    call.require_count(1);
    const auto widths = [zone = call.settings().time_zone](const Vector& values) {
        const Vector texts = values.type().is_string() ? values : to_text(values, {.zone = zone});
        return generate<std::uint64_t>(texts.size(), [&](std::size_t row) {
            return count_code_points(texts.is_null(row) ? "NULL" : texts.string_at(row));
        });
    };
    return {.result = count_type(), .kernel = on_first(widths)};
}

/// The bytes that ClickHouse would hold for a value.
std::uint64_t byte_size(const Vector& values, std::size_t row) {
    const Type& type = values.type();
    std::uint64_t size = type.is_nullable() ? 1 : 0;
    if (type.physical() == Physical::array) {
        const Slice slice = Rows<Slice>(values)[row];
        for (std::uint32_t i = 0; i < slice.size; ++i) {
            size += byte_size(values.elements(), slice.begin + i);
        }
        return size + 8;
    }
    if (type.physical() == Physical::tuple) {
        for (const Vector& field : values.fields()) {
            size += byte_size(field, values.is_constant() ? 0 : row);
        }
        return size;
    }
    return size + (type.physical() != Physical::string ? clickhouse_width(type)
                   : type.fixed_length() > 0           ? type.fixed_length()
                                                       : 8 + values.string_at(row).size());
}

Vector byte_sizes(Arguments arguments, std::size_t rows) {
    return generate<std::uint64_t>(rows, [&](std::size_t row) {
        return std::transform_reduce(arguments.begin(), arguments.end(), std::uint64_t{0}, std::plus(),
                                     [row](const Vector& values) { return byte_size(values, row); });
    });
}

template <bool KeepsNewline>
BoundFunction bind_format_row(const CallSite& call) {
    call.require(call.size() > 1);
    Schema schema;
    for (std::size_t i = 1; i < call.size(); ++i) {
        schema.push_back({fmt::format("c{}", i), call.type(i)});
    }
    const auto open = [schema, name = call.constant_string(0), options = FormatOptions::of(call.settings())] {
        return open_output_format(name, schema, options);
    };
    open();
    const auto format = [open](Arguments arguments, std::size_t rows) {
        const Chunk chunk = {{arguments.begin() + 1, arguments.end()}, rows};
        StringWriter out(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            FormattedRows text;
            const auto writer = open();
            writer->begin(text);
            writer->write(chunk.slice(row, 1), text);
            writer->end(text);
            out.append(std::string_view(text.bytes)
                           .substr(0, text.bytes.size() - (!KeepsNewline && text.bytes.ends_with('\n') ? 1 : 0)));
            out.end_row();
        }
        return out.finish();
    };
    return {.result = TypeId::string, .kernel = format};
}

}  // namespace

void register_inspection_functions(FunctionRegistry& registry) {
    registry.add({.name = "throwIf",
                  .takes = "condition[, message]",
                  .summary = "Fails the statement if the condition holds, and else gives 0.",
                  .example = {"throwIf(1 > 2, 'impossible')", "0"},
                  .bind = bind_throw_if});
    registry.add({.name = "materialize",
                  .takes = "value",
                  .summary = "Makes a full column of a constant.",
                  .example = {"materialize(1)", "1"},
                  .bind = bind_materialize,
                  .handles_nulls = true});
    registry.add({.name = "identity",
                  .takes = "value",
                  .summary = "Gives its argument.",
                  .example = {"identity(1)", "1"},
                  .bind = bind_identity,
                  .handles_nulls = true});
    registry.add({.name = "ignore",
                  .takes = "value, ...",
                  .summary = "Computes its arguments, and gives 0.",
                  .example = {"ignore('a', NULL)", "0"},
                  .bind = [](const CallSite& /*call*/) { return always(TypeId::uint8, Value::integer(0)); },
                  .handles_nulls = true});
    registry.add({.name = "indexHint",
                  .takes = "condition, ...",
                  .summary = "Gives 1, whatever the conditions.",
                  .example = {"indexHint(1 > 2)", "1"},
                  .bind = [](const CallSite& /*call*/) { return always(TypeId::uint8, Value::integer(1)); },
                  .handles_nulls = true});
    registry.add({.name = "isConstant",
                  .takes = "value",
                  .summary = "Whether it is a constant expression.",
                  .example = {"isConstant(1 + 1)", "1"},
                  .bind = bind_is_constant,
                  .handles_nulls = true});
    registry.add({.name = "visibleWidth",
                  .takes = "value",
                  .summary = "Counts the code points of its text.",
                  .example = {"visibleWidth([1, 2])", "5"},
                  .bind = bind_visible_width,
                  .handles_nulls = true});
    registry.add(
        {.name = "byteSize",
         .takes = "value, ...",
         .summary = "The bytes that the values take, uncompressed.",
         .example = {"byteSize(1, 'ab')", "11"},
         .bind = [](const CallSite& /*call*/) { return BoundFunction{.result = count_type(), .kernel = byte_sizes}; },
         .handles_nulls = true});
    registry.add({.name = "formatRow",
                  .takes = "format, value, ...",
                  .summary = "The values as one row of an output format, in columns named c1, c2 and so on.",
                  .example = {"length(formatRow('CSV', 1, 2))", "4"},
                  .bind = bind_format_row<true>,
                  .handles_nulls = true});
    registry.add({.name = "formatRowNoNewline",
                  .takes = "format, value, ...",
                  .summary = "The same, without the last line break.",
                  .example = {"formatRowNoNewline('CSV', 1, 'a')", "1,\"a\""},
                  .bind = bind_format_row<false>,
                  .handles_nulls = true});
}

}  // namespace howdah
