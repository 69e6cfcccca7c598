#include "tests/wire/driver.h"

namespace howdah::testing {

std::string Reply::field(char code) const {
    const char* text = PQresultErrorField(get(), code);
    return text != nullptr ? text : "";
}

std::string Reply::value() const {
    if (PQntuples(get()) == 0) {
        return PQresultErrorMessage(get());
    }
    return PQgetisnull(get(), 0, 0) != 0 ? "NULL" : std::string(PQgetvalue(get(), 0, 0), PQgetlength(get(), 0, 0));
}

Driver::Driver(const TestServer& server, const std::string& options)
    : connection_(PQconnectdb((server.connection_string() + ' ' + options).c_str()), PQfinish) {}

Reply Driver::run(const std::string& sql, const std::vector<Argument>& arguments, bool wants_binary) const {
    std::vector<::Oid> types;
    std::vector<const char*> values;
    std::vector<int> lengths;
    std::vector<int> formats;
    for (const auto& [bytes, type, is_binary] : arguments) {
        types.push_back(type);
        values.push_back(bytes ? bytes->c_str() : nullptr);
        lengths.push_back(bytes ? static_cast<int>(bytes->size()) : 0);
        formats.push_back(is_binary ? 1 : 0);
    }
    return Reply(PQexecParams(get(), sql.c_str(), static_cast<int>(arguments.size()), types.data(), values.data(),
                              lengths.data(), formats.data(), wants_binary ? 1 : 0));
}

}  // namespace howdah::testing
