#include "mysql/copy/snapshot.h"

#include "mysql/copy/cascades.h"

namespace howdah::mysql {
namespace {

class SnapshotTaker {
public:
    SnapshotTaker(Connection& source, Mirror& mirror) : source_(source), mirror_(mirror) {}

    void run(const std::stop_token& stop) {
        // Writers queue behind the lock, so it does not wait long for a running query.
        source_.query(
            "SET sql_mode = '', time_zone = '+00:00', sql_quote_show_create = 1, sql_select_limit = "
            "18446744073709551615, sql_big_selects = 1, "
            "lock_wait_timeout = 5, net_write_timeout = 3600, " +
            std::string(source_.is_mariadb() ? "max_statement_time = 0" : "max_execution_time = 0"));
        source_.query("USE " + quoted_name(mirror_.options().database));
        source_.query("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        source_.query("FLUSH NO_WRITE_TO_BINLOG TABLES WITH READ LOCK");
        source_.query("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        require_nothing_prepared();
        mirror_.progress() = {.position = committed_position(source_).text(),
                              .place = committed_place(source_, mirror_.options(), stop),
                              .charset = source_.value("SELECT @@character_set_database"),
                              .has_programs = has_programs()};
        const std::vector<SourceTable> tables = read_definitions();

        source_.query("SET character_set_results = NULL");
        copy_tables(tables, false);
        source_.query("UNLOCK TABLES");
        copy_tables(tables, true);
        source_.query("COMMIT");
        mirror_.commit();
    }

private:
    /// The rows of a prepared XA transaction are neither in the snapshot nor after its position.
    void require_nothing_prepared() {
        try {
            if (!source_.query("XA RECOVER").empty()) {
                throw Error(SqlState::object_in_use, "the snapshot waits for the source's prepared XA transactions");
            }
        } catch (const SourceError&) {
            // Few users may ask. The commit of such a transaction then ends the copy.
            source_.query("DO 0");
        }
    }

    bool has_programs() {
        return source_.value(
                   "SELECT EXISTS (SELECT 1 FROM information_schema.triggers WHERE trigger_schema = DATABASE()) OR "
                   "EXISTS (SELECT 1 FROM information_schema.routines WHERE routine_schema = DATABASE() AND "
                   "routine_type = 'FUNCTION')") == "1";
    }

    std::vector<SourceTable> read_definitions() {
        std::vector<SourceTable> tables;
        for (const Connection::Row& listed : source_.query("SHOW FULL TABLES")) {
            if (listed.at(1) != "VIEW") {
                SourceTable& table = tables.emplace_back(SourceTable{.name = mirror_.server().stored_name(listed[0]),
                                                                     .is_sequence = listed[1] == "SEQUENCE"});
                try {
                    define(table);
                } catch (const Fault& fault) {
                    table.fault = fault;
                } catch (const SourceError& error) {
                    table.fault = denial(error);
                }
            }
        }
        return tables;
    }

    static Fault denial(const SourceError& error) {
        if (!error.is_denial()) {
            throw error;
        }
        return Fault("it cannot be read ({})", error.message()).advising("GRANT SELECT on the source's database.");
    }

    void define(SourceTable& table) {
        if (table.is_sequence) {
            return;
        }
        // From here on the transaction keeps others from changing the definition.
        source_.query(fmt::format("SELECT 1 FROM {} LIMIT 0", quoted_name(table.name)));
        const std::string sql = source_.query("SHOW CREATE TABLE " + quoted_name(table.name)).at(0).at(1);
        const SourceStatement statement = parse_statement(sql, mirror_.options().database);
        if (const auto* obscure = std::get_if<ObscureDefinition>(&statement)) {
            throw Fault(obscure->fault);
        }
        const EditContext context{.server = mirror_.server(), .database_charset = mirror_.progress().charset};
        table = edit_table(table, std::get<CreateTable>(statement).edit, context).table;
        table.fault = foreign_cascade(table, mirror_);
    }

    /// The source shows a question mark for each character of a label that takes four bytes.
    void correct_labels(SourceTable& table) {
        for (SourceColumn& column : table.columns) {
            for (std::size_t index = 0; index < column.labels.size(); ++index) {
                if (column.labels[index].find('?') != std::string::npos) {
                    const std::uint64_t code = column.kind == Kind::set ? std::uint64_t{1} << index : index + 1;
                    const std::vector<Connection::Row> found = source_.query(label_query(table, column, code));
                    column.labels[index] =
                        found.empty() ? fmt::format("{}{}", unknown_label, index + 1) : found[0].at(0);
                }
            }
        }
    }

    /// MySQL tells a label only as the value of a row.
    std::string label_query(const SourceTable& table, const SourceColumn& column, std::uint64_t code) const {
        return fmt::format(
            fmt::runtime(source_.is_mariadb() ? "BEGIN NOT ATOMIC DECLARE label TYPE OF {0}.{1} DEFAULT {2}; SELECT "
                                                "CONVERT(label USING utf8mb4); END"
                                              : "SELECT CONVERT({1} USING utf8mb4) FROM {0} WHERE {1} = {2} LIMIT 1"),
            quoted_name(table.name), quoted_name(column.name), code);
    }

    void copy_tables(const std::vector<SourceTable>& tables, bool transactional) {
        for (SourceTable table : tables) {
            if (table.is_transactional() != transactional) {
                continue;
            }
            correct_labels(table);
            mirror_.create(table);
            try {
                copy_rows(table);
            } catch (const Fault& fault) {
                mirror_.give_up(table.name, fault);
            } catch (const SourceError& error) {
                mirror_.give_up(table.name, denial(error));
            }
        }
    }

    void copy_rows(const SourceTable& table) {
        // A table that cannot be followed yet is not given up while it is empty.
        if (!table.is_defined() ||
            (table.key().empty() &&
             source_.query(fmt::format("SELECT 1 FROM {} LIMIT 1", quoted_name(table.name))).empty())) {
            return;
        }
        RowWriter* writer = mirror_.writer(table.name);
        if (writer == nullptr) {
            return;
        }
        std::string list;
        for (const SourceColumn& column : table.columns) {
            list += (list.empty() ? "" : ", ") + ColumnBuilder::selected(column);
        }
        const std::span<ColumnBuilder> columns = writer->columns();
        source_.stream(fmt::format("SELECT {} FROM {}", list, quoted_name(table.name)), [&](Connection::Cells cells) {
            std::size_t bytes = 0;
            for (std::size_t column = 0; column < cells.size(); ++column) {
                columns[column].append_selected(cells[column]);
                bytes += cells[column].size();
            }
            writer->end_row(1, mirror_.progress().version, bytes);
        });
        mirror_.settled(table.name);
    }

    Connection& source_;
    Mirror& mirror_;
};

}  // namespace

void take_snapshot(Connection& source, Mirror& mirror, const std::stop_token& stop) {
    SnapshotTaker(source, mirror).run(stop);
}

}  // namespace howdah::mysql
