// Filling values into a pattern.
#include <fmt/printf.h>
#include <charconv>

#include "core/escaping.h"
#include "exec/functions/characters.h"
#include "exec/functions/strings/sized_strings.h"

namespace howdah {
namespace {

using Text = std::string_view;

[[noreturn]] void fail_pattern(const CallSite& call, Text problem) {
    throw Error(SqlState::invalid_parameter_value, "the pattern of function {} {}", call.name(), problem);
}

/// The pieces of `format`'s result: plain text, or the index of an argument.
std::vector<std::variant<std::string, std::size_t>> parse_braces(const CallSite& call, Text rest) {
    std::vector<std::variant<std::string, std::size_t>> pieces;
    std::string plain;
    std::size_t unnumbered = 0;
    while (!rest.empty()) {
        const char byte = rest[0];
        if (take(rest, "{{") || take(rest, "}}") || (byte != '{' && byte != '}' && take(rest, {&byte, 1}))) {
            plain += byte;
            continue;
        }
        std::size_t index = unnumbered;
        const char* end = std::from_chars(rest.begin() + 1, rest.end(), index).ptr;
        if (byte == '}' || end == rest.end() || *end != '}') {
            fail_pattern(call, "has a brace that is not part of {}, {number}, {{ or }}");
        }
        unnumbered += end == rest.begin() + 1 ? 1 : 0;
        if (index >= call.size() - 1 || (unnumbered > 0 && unnumbered != pieces.size() / 2 + 1)) {
            fail_pattern(call, "refers to a missing argument, or numbers only some");
        }
        pieces.emplace_back(std::exchange(plain, {}));
        pieces.emplace_back(index + 1);
        rest = {end + 1, rest.end()};
    }
    pieces.emplace_back(plain);
    return pieces;
}

BoundFunction bind_format(const CallSite& call) {
    if (!call.is_constant(0) || call.constant_string(0).find('{') == Text::npos) {
        return call.bind_as("pg_format");
    }
    std::vector<std::variant<Vector, std::size_t>> pieces;
    for (const auto& piece : parse_braces(call, call.constant_string(0))) {
        if (const auto* plain = std::get_if<std::string>(&piece); plain == nullptr) {
            pieces.emplace_back(std::get<std::size_t>(piece));
        } else if (!plain->empty()) {
            pieces.emplace_back(Vector::constant(TypeId::string, Value::string(*plain), 1));
        }
    }
    BoundFunction function = {.result = TypeId::string, .may_throw = true};
    for (const Type& type : call.types()) {
        function.parameters.push_back(type.is_string() ? type : TypeId::string);
    }
    function.kernel = [pieces](Arguments arguments, std::size_t rows) {
        std::vector<Rows<Text>> columns;
        columns.reserve(pieces.size());
        for (const auto& piece : pieces) {
            columns.emplace_back(piece.index() == 0 ? std::get<Vector>(piece)
                                                    : arguments[std::get<std::size_t>(piece)]);
        }
        return join_columns(columns, rows);
    };
    return function;
}

using PrintfArgument = fmt::basic_format_arg<fmt::printf_context>;

PrintfArgument printf_argument(const Vector& values, std::size_t row) {
    const auto wrap = [](auto value) { return fmt::printf_args(fmt::make_printf_args(value)).get(0); };
    switch (values.type().physical()) {
        case Physical::string: return wrap(fmt::string_view(values.string_at(row)));
        case Physical::f64: return wrap(Rows<double>(values)[row]);
        case Physical::i64: return wrap(Rows<std::int64_t>(values)[row]);
        case Physical::i32: return wrap(Rows<std::int32_t>(values)[row]);
        default: return wrap(Rows<std::uint64_t>(values)[row]);
    }
}

/// fmt would allocate whatever width it is asked for.
void check_widths(Text pattern) {
    for (std::size_t begin = 0; (begin = pattern.find('%', begin)) != Text::npos;) {
        const std::size_t end = std::min(pattern.find_first_not_of("0123456789.+-# $", begin + 1), pattern.size() - 1);
        const Text flags = pattern.substr(begin, end - begin);
        if (pattern[end] == '*' || std::ranges::search_n(flags, 7, true, {}, is_ascii_digit).begin() != flags.end()) {
            throw Error(SqlState::program_limit_exceeded,
                        "a width in the pattern of printf must be a number below a million");
        }
        begin = end + 1;
    }
}

Vector print_rows(Arguments arguments, std::size_t rows) {
    StringWriter out(rows);
    std::vector<PrintfArgument> values(arguments.size() - 1);
    for (std::size_t row = 0; row < rows; ++row) {
        const Text pattern = arguments[0].string_at(row);
        if (row == 0 || !arguments[0].is_constant()) {
            check_widths(pattern);
        }
        std::ranges::transform(arguments.subspan(1), values.begin(),
                               [row](const Vector& each) { return printf_argument(each, row); });
        try {
            out.append(fmt::vsprintf(fmt::string_view(pattern), fmt::printf_args(values.data(), values.size())));
        } catch (const fmt::format_error& error) {
            throw Error(SqlState::invalid_parameter_value, "printf cannot fill in {}: {}", quote_for_message(pattern),
                        error.what());
        }
        out.end_row();
    }
    return out.finish();
}

BoundFunction bind_printf(const CallSite& call) {
    call.require(call.type(0).is_string());
    BoundFunction function = {.result = TypeId::string, .kernel = print_rows, .may_throw = true};
    for (const Type& type : call.types()) {
        call.require(type.is_string() || type.is_integer() || type.is_float());
        function.parameters.push_back(type.is_string()     ? type
                                      : type.is_float()    ? TypeId::float64
                                      : !type.is_signed()  ? TypeId::uint64
                                      : width_of(type) < 8 ? TypeId::int32
                                                           : TypeId::int64);
    }
    return function;
}

}  // namespace

void register_formatting_functions(FunctionRegistry& registry) {
    registry.add({.name = "format",
                  .takes = "pattern, value, ...",
                  .summary = "Puts the text of a value in place of each `{}`, or of each `{n}`, counted from 0. "
                             "Without braces, it is pg_format.",
                  .example = {"format('{1}, {0}', 'a', 2)", "2, a"},
                  .bind = bind_format});
    registry.add({.name = "printf",
                  .takes = "pattern, string or number, ...",
                  .summary = "Fills in a pattern as C's printf does.",
                  .example = {"printf('%s: %05.1f', 'a', 1.5)", "a: 001.5"},
                  .bind = bind_printf});
}

}  // namespace howdah
