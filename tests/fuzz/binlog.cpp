// MySQL's binlog: the type of an event, then its body. Rows come after their table's CREATE TABLE and its description
// in a table map, each of them a string.
#include "core/bytes.h"
#include "mysql/copy/column_builder.h"
#include "mysql/schema/edit.h"
#include "tests/fuzz/target.h"

namespace howdah::fuzz {
namespace {
using namespace mysql;
using namespace std::string_literals;

struct Sample {
    std::string declared;
    WireType type;
    std::string parameters;
    std::string value;
};

/// {"k": [true, 7, "x"]}, and a JSON decimal, double and time.
const std::vector<std::string> documents = {"\0\1\0\x1b\0\x0b\0\1\0\2\x0c\0k\3\0\x0f\0\4\1\0\5\7\0\x0c\x0d\0\1x"s,
                                            "\x0f\xf6\4\4\2\x81\x32"s, "\x0b\0\0\0\0\0\0\xf8\x3f"s,
                                            "\x0f\x0c\x08\0\0\0\0\0\x3a\xb2\x19"s};

/// Arrays whose two elements are one array, 25 levels deep.
std::string doubling_document() {
    std::string document = "\2";
    for (int level = 0; level < 25; ++level) {
        document += "\2\0\0\0\2\x0a\0\2\x0a\0"s;
    }
    return document + "\0\0\0\0"s;
}

std::vector<Sample> samples() {
    using enum WireType;
    std::vector<Sample> all = {
        {"MEDIUMINT", int24, "", "\1\2\xf3"},
        {"BIGINT UNSIGNED", int64, "", "12345678"},
        {"YEAR", year, "", "x"},
        {"BIT(9)", bit, "\1\1", "\1\2"},
        {"FLOAT", float32, "\4", "abcd"},
        {"DOUBLE", float64, "\x08", "abcdefgh"},
        {"DECIMAL(4, 2)", decimal, "\4\2", "\x81\x32"},
        {"DECIMAL(45, 9)", decimal, "\x2d\x09", "\x80" + std::string(19, '\1')},
        {"DATE", date, "", "\x5d\xd0\x0f"},
        {"DATETIME(3)", date_time, "\3", "\x99\xb2\xba\1\1\0\x0a"s},
        {"DATETIME", date_time, "\0"s, std::string(5, '\0')},
        {"TIME(9)", time, "\x09", "12345678"},
        {"TIMESTAMP(6)", timestamp, "\6", "\x65\1\1\1\0\1\1"s},
        {"TIME(1)", time, "\1", "\x80\x10\1\x0a"},
        {"VARCHAR(9) CHARSET latin1", varchar, "\x09\0"s, "\2a\xe9"},
        {"TEXT CHARSET utf16", blob, "\2", "\2\0\0a"s},
        {"CHAR(3)", string, "\xfe\x0c", "\2a "},
        {"BINARY(3)", string, "\xfe\3", "\1a"},
        {"UUID", string, "\xfe\x10", "\2ab"},
        {"INET4", string, "\xfe\4", "\2ab"},
        {"ENUM('a', 'b')", string, "\xf7\1", "\2"},
        {"SET('a', 'b')", string, "\xf8\1", "\3"},
        {"JSON", json, "\1", choices({doubling_document().size()}) + doubling_document()},
    };
    for (const std::string& document : documents) {
        all.push_back({"JSON", json, "\1", choices({document.size()}) + document});
    }
    return all;
}

std::string start_of(EventType type) {
    return choices({static_cast<std::size_t>(type)});
}

std::string rows_of(const Sample& sample) {
    const std::string table_and_flags(8, '\0');
    ByteWriter out;
    out.write_raw(start_of(EventType::write_rows));
    out.write_string(fmt::format("CREATE TABLE t (c {})", sample.declared));
    out.write_string(table_and_flags + "\1d\0\1t\0\1"s +
                     choices({static_cast<std::size_t>(sample.type), sample.parameters.size()}) + sample.parameters);
    out.write_raw(table_and_flags + "\1\1\0"s + sample.value + "\1");  // One column, a row with the value, and a NULL.
    return out.finish();
}

SourceTable table_of(std::string_view sql, SqlMode mode = {}) {
    static const ServerFacts server;
    const SourceStatement statement = parse_statement(sql, "d", mode);
    const auto* create = std::get_if<CreateTable>(&statement);
    return create != nullptr ? edit_table({}, create->edit, {server, "utf8mb4"}).table : SourceTable();
}

void read_rows(Event event) {
    ByteReader in(event.body);
    const SourceTable table = table_of(in.read_string());
    const std::vector<WireColumn> wire = TableMapEvent({.body = in.read_string()}).columns();
    event.body = in.rest();
    RowsEvent rows(event);
    require_intact(table.is_defined() && !table.obstacle_beside_key() && rows.has_whole_rows() &&
                   std::ranges::equal(table.columns, wire, ColumnBuilder::is_logged_as));
    for (std::vector<std::string_view> values; rows.next_row(wire, values);) {
        for (std::size_t column = 0; column < wire.size(); ++column) {
            ColumnBuilder builder(table.columns[column], table.columns[column].type(), true);
            builder.append_logged(wire[column], values[column]);
            touch(builder.finish());
        }
    }
}

void read_event(const Event& event) {
    switch (event.type) {
        case EventType::query: {
            const QueryEvent query(event);
            table_of(query.text, {query.has_ansi_quotes(), query.has_backslash_escapes()});
            break;
        }
        case EventType::xa_prepare: static_cast<void>(XaPrepareEvent(event)); break;
        case EventType::mysql_gtid:
        case EventType::mysql_tagged_gtid:
        case EventType::mariadb_gtid: static_cast<void>(GtidEvent(event)); break;
        default: read_rows(event);
    }
}

}  // namespace

std::vector<std::string> make_seeds() {
    std::vector<std::string> seeds;
    std::ranges::transform(samples(), std::back_inserter(seeds), rows_of);
    for (const EventType type :
         {EventType::xa_prepare, EventType::mysql_gtid, EventType::mysql_tagged_gtid, EventType::mariadb_gtid}) {
        seeds.push_back(start_of(type) + std::string(32, '\0'));
    }
    const std::string sql_mode = "\1" + std::string(8, '\0');
    const std::string head = start_of(EventType::query) + std::string(8, '\0') + "\1\0\0\x09\0"s + sql_mode + "d\0"s;
    for (const std::string& statement : statements_of_tests(true)) {
        seeds.push_back(head + statement);
    }
    return seeds;
}

void try_input(std::string_view input) {
    const auto type = static_cast<EventType>(take_choice(input));
    try {
        read_event({.type = type, .body = input});
    } catch (const Fault& fault) {
        throw Error(SqlState::data_exception, "{}", fault.reason);
    }
}

}  // namespace howdah::fuzz
