#include "tests/fuzz/target.h"

#include <spdlog/spdlog.h>

#include <filesystem>
#include <set>

#include "core/text.h"
#include "tests/runner/record.h"
#include "tests/runner/text.h"
#include "tests/unit/random_values.h"

namespace howdah::fuzz {

void set_up() {
    spdlog::set_level(spdlog::level::off);
    set_memory_limit(std::size_t{128} << 20);
}

bool is_accepted(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        if (error.state() == SqlState::internal_error) {
            throw;
        }
        return false;
    }
}

std::size_t take_choice(std::string_view& input, std::size_t count) {
    if (input.empty()) {
        return 0;
    }
    const auto byte = static_cast<std::uint8_t>(input.front());
    input.remove_prefix(1);
    return byte % count;
}

std::string choices(std::initializer_list<std::size_t> numbers) {
    return {numbers.begin(), numbers.end()};
}

const std::vector<Type>& all_types() {
    static const std::vector<Type> types = [] {
        std::vector<Type> all = sample_types();
        all.insert(all.end(), {TypeId::numeric, TypeId::inet, TypeId::postgres_interval, TypeId::int128, TypeId::bytea,
                               Type(TypeId::string).nullable().low_cardinality(), Type::array(Type::tuple({}))});
        return all;
    }();
    return types;
}

Vector sample_of(const Type& type, std::size_t rows) {
    if (type.id() != TypeId::numeric && type.id() != TypeId::inet) {
        return RandomValues(1).vector(type, rows);
    }
    const Value text = Value::string(type.id() == TypeId::inet ? "10.0.0.0/8" : "-1234.5");
    return from_text(Vector::constant(TypeId::string, text, rows).flatten(), type, {});
}

void touch(const Vector& values) {
    for (const TextStyle style : {TextStyle::clickhouse, TextStyle::postgres}) {
        is_accepted([&] { to_text(values, {.style = style}).compact(); });
    }
}

std::vector<std::string> statements_of_tests(bool for_mysql) {
    std::set<std::string> statements;
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator("tests/sql")) {
        if (file.extension() != ".test") {
            continue;
        }
        for (const testing::Record& record : testing::parse_records(testing::read_file(file))) {
            if ((record.kind == "mysql") == for_mysql) {
                statements.insert(record.sql);
            }
        }
    }
    return {statements.begin(), statements.end()};
}

}  // namespace howdah::fuzz
