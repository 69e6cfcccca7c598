// Reads those of PostgreSQL's types that are stored as strings, each into the one form that it is stored in.
#include <algorithm>

#include "core/ascii.h"
#include "core/big_decimal.h"
#include "core/json_text.h"
#include "core/nested_text.h"
#include "core/network.h"
#include "core/postgres_types.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

TextVerdict read_numeric(std::string_view text, const Type& type, std::string& stored) {
    std::optional<BigDecimal> number = BigDecimal::parse(trim_spaces(text));
    if (!number) {
        return TextVerdict::malformed;
    }
    if (type.precision() > 0) {
        number = number->rounded(static_cast<int>(type.scale()));
        if (number->sign() != 0 && std::cmp_greater(number->magnitude() + number->scale(), type.precision())) {
            return TextVerdict::out_of_range;
        }
    }
    stored = number->pack();
    return TextVerdict::good;
}

TextVerdict read_network(std::string_view text, const Type& type, std::string& stored) {
    const std::optional<Network> network = Network::parse(text);
    if (!network || (type.flavour() == Oid::cidr && *network != network->masked(network->prefix_bits))) {
        return TextVerdict::malformed;
    }
    stored = network->pack();
    return TextVerdict::good;
}

TextVerdict read_json(std::string_view text, const Type& type, std::string& stored) {
    if (!json_text::is_valid(text)) {
        return TextVerdict::malformed;
    }
    stored = type.flavour() == Oid::jsonb ? json_text::normalized(text) : text;
    return TextVerdict::good;
}

/// Spaces past the length are dropped, and `char(n)` is filled up with them.
TextVerdict read_limited(std::string_view text, const Type& type, std::string& stored) {
    std::size_t length = std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
    for (; length > type.max_length() && text.ends_with(' '); --length) {
        text.remove_suffix(1);
    }
    if (length > type.max_length()) {
        return TextVerdict::out_of_range;
    }
    stored.assign(text).append(type.flavour() == Oid::bpchar ? type.max_length() - length : 0, ' ');
    return TextVerdict::good;
}

}  // namespace

ParsedValues parse_postgres_strings(const Vector& texts, const Type& type) {
    const auto read = type.id() == TypeId::numeric ? read_numeric
                      : type.id() == TypeId::inet  ? read_network
                      : is_json(type)              ? read_json
                      : type.max_length() > 0      ? read_limited
                                                   : nullptr;
    if (read == nullptr) {
        return {texts.with_type(type)};
    }
    ParsedValues parsed;
    VectorBuilder values(type);
    std::string stored;
    for (std::uint32_t row = 0; row < texts.size(); ++row) {
        stored.clear();
        const TextVerdict verdict = texts.is_null(row) ? TextVerdict::good : read(texts.string_at(row), type, stored);
        if (verdict != TextVerdict::good) {
            parsed.bad_rows.push_back({row, verdict});
        }
        values.append_string(stored);
    }
    parsed.values = values.finish();
    return parsed;
}

}  // namespace howdah
