// PostgreSQL's `to_char` and `to_date`, and its templates for numbers.
#include "exec/functions/characters.h"
#include "exec/functions/dates/local_time.h"
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/date_template.h"

namespace howdah {
namespace {

/// `9` is a digit, `0` a digit that shows even if it is a leading zero, `,` or `G` a separator and `.` or `D` the
/// point.
struct NumberTemplate {
    explicit NumberTemplate(std::string_view text) : is_padded(!take(text, "FM") && !take(text, "fm")) {
        const std::size_t end = std::min(text.find_first_not_of("09,G.D"), text.size());
        suffix = text.substr(end);
        text = text.substr(0, end);
        const std::size_t point = std::min(text.find_first_of(".D"), text.size());
        has_point = point < text.size();
        whole = text.substr(0, point);
        fraction = text.substr(has_point ? point + 1 : point);
        if (text.empty() || fraction.find_first_not_of("09") != std::string::npos || fraction.size() > 18 ||
            std::ranges::any_of(suffix, is_token_byte)) {
            throw Error(SqlState::feature_not_supported, "this template for numbers is not supported")
                .with_hint("A template may have FM, then 9, 0, commas and a point, and then punctuation.");
        }
    }

    bool is_padded;
    bool has_point = false;
    std::string whole;
    std::string fraction;
    std::string suffix;
};

/// `number` counts units of the template's last place.
std::string write_number(Int128 number, const NumberTemplate& form) {
    const Int128 one = power_of_ten(form.fraction.size());
    const Int128 magnitude = number < 0 ? -number : number;
    std::string digits = magnitude < one && !form.fraction.empty() ? "" : fmt::format("{}", magnitude / one);
    std::string fraction = fmt::format("{}", magnitude % one + one).substr(1);
    std::string whole;
    for (std::size_t i = form.whole.size(); i > 0 && (!digits.empty() || form.whole.find('0') < i); --i) {
        const bool is_separator = form.whole[i - 1] == ',' || form.whole[i - 1] == 'G';
        whole.insert(whole.begin(), is_separator ? ',' : digits.empty() ? '0' : digits.back());
        digits.resize(digits.size() - (is_separator || digits.empty() ? 0 : 1));
    }
    if (!digits.empty()) {  // It does not fit.
        const auto hide = [](char byte) { return byte == ',' ? byte : '#'; };
        std::ranges::transform(whole, whole.begin(), hide);
        std::ranges::transform(fraction, fraction.begin(), hide);
    }
    while (!form.is_padded && fraction.ends_with('0') &&
           form.fraction.find('0', fraction.size() - 1) == std::string::npos) {
        fraction.pop_back();
    }
    whole = (number < 0 ? "-" : "") + (whole.empty() && fraction.empty() ? "0" : whole);
    return fmt::format("{:>{}}{}{}{}", whole, form.is_padded ? form.whole.size() + 1 : 0, form.has_point ? "." : "",
                       fraction, form.suffix);
}

BoundFunction bind_to_char(const CallSite& call) {
    call.require(call.size() == 2 && (is_date_or_time(call.type(0)) || call.type(0).is_number()));
    if (is_date_or_time(call.type(0))) {
        return bind_write_by_template(call);
    }
    const NumberTemplate form(call.constant_string(1));
    const unsigned places = form.fraction.size();
    const auto write = [form](const Value::List& row) {
        const Int128 tenths = row[0].as_integer();
        return Value::string(write_number((tenths + (tenths < 0 ? -5 : 5)) / 10, form));
    };
    return value_kernel(TypeId::string, {Type::decimal(max_decimal_digits, places + 1)}, write);
}

}  // namespace

void register_to_char_functions(FunctionRegistry& registry) {
    registry.add({.name = "to_char",
                  .takes = "date or time or number, template",
                  .summary = "Writes it by PostgreSQL's template, such as `YYYY-MM-DD HH24:MI:SS` or `FM999,990.00`.",
                  .example = {"to_char(toDate('2024-02-29'), 'Dy DD Mon YYYY')", "Thu 29 Feb 2024"},
                  .bind = bind_to_char});
    registry.add({.name = "to_date",
                  .takes = "string, template",
                  .summary = "Reads a date by a template of to_char.",
                  .example = {"to_date('29 Feb 2024', 'DD Mon YYYY')", "2024-02-29"},
                  .bind = [](const CallSite& call) { return bind_parse_by_template(call, TypeId::date32); }});
}

}  // namespace howdah
