#pragma once
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/numeric.h"

namespace howdah {

/// One value in physical form, for cold paths: literals, statistics, system tables. A Type says what it means.
class Value {
public:
    using List = std::vector<Value>;

    /// NULL.
    Value() = default;
    /// Every integer representation; a u128 keeps its bits.
    static Value integer(Int128 value) { return Value(Data(value)); }
    static Value real(double value) { return Value(Data(value)); }
    static Value string(std::string value) { return Value(Data(std::move(value))); }
    /// The elements of an array or the fields of a tuple.
    static Value list(List values) { return Value(Data(std::move(values))); }

    bool is_null() const { return std::holds_alternative<std::monostate>(data_); }
    bool is_integer() const { return std::holds_alternative<Int128>(data_); }
    bool is_real() const { return std::holds_alternative<double>(data_); }
    bool is_string() const { return std::holds_alternative<std::string>(data_); }

    Int128 as_integer() const { return std::get<Int128>(data_); }
    double as_real() const { return std::get<double>(data_); }
    const std::string& as_string() const { return std::get<std::string>(data_); }
    const List& as_list() const { return std::get<List>(data_); }

    bool operator==(const Value& other) const { return data_ == other.data_; }

private:
    using Data = std::variant<std::monostate, Int128, double, std::string, List>;
    explicit Value(Data data) : data_(std::move(data)) {}

    Data data_;
};

}  // namespace howdah
