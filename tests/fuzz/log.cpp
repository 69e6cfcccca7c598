// What lies within the checksums of the log and of a checkpoint: a choice between them, then changes or a tree.
#include "catalog/catalog.h"
#include "catalog/definitions.h"
#include "core/bytes.h"
#include "storage/log/segment.h"
#include "storage/part/column_reader.h"
#include "storage/state/state_encoding.h"
#include "tests/fuzz/target.h"
#include "tests/unit/exec/test_session.h"

namespace howdah::fuzz {
namespace {

enum Form : std::uint8_t { changes, tree, forms };

const std::vector<std::vector<std::string>> scripts = {
    {"CREATE TABLE t (k UInt8, v Array(Nullable(String)), e Enum('a')) ENGINE = MergeTree PARTITION BY k ORDER BY k",
     "INSERT INTO t VALUES (1, ['x', NULL], 'a'), (1, [], 'a'), (2, [], 'a')", "DELETE FROM t WHERE empty(v)",
     "ALTER TABLE t UPDATE v = ['y'] WHERE 1", "OPTIMIZE TABLE t FINAL", "ALTER TABLE t DETACH PARTITION 1"},
    {"CREATE TABLE t (k Date, n Decimal(9, 2), m Map(UInt8, Int8), INDEX i n TYPE minmax) ENGINE = SummingMergeTree "
     "ORDER BY k",
     "INSERT INTO t SETTINGS insert_deduplication_token = 'x' VALUES ('2024-02-29', 1, map(1, 2))", "TRUNCATE t"},
    {"CREATE TABLE t (k DateTime64(3, 'UTC'), s AggregateFunction(quantile(0.5), UInt8), m "
     "SimpleAggregateFunction(max, UInt8)) "
     "ENGINE = AggregatingMergeTree ORDER BY k",
     "INSERT INTO t SELECT 0, quantileState(0.5)(1), 2"},
    {"CREATE TABLE t (k FixedString(2), s Int8, v UInt8) ENGINE = VersionedCollapsingMergeTree(s, v) ORDER BY k",
     "CREATE TABLE u (k FixedString(2), v UInt8) ENGINE = ReplacingMergeTree(v) ORDER BY k",
     "CREATE MATERIALIZED VIEW w TO u AS SELECT k, v FROM t", "INSERT INTO t VALUES ('ab', 1, 1)", "DROP VIEW w"},
    {"CREATE TYPE mood AS ENUM ('ok')",
     "CREATE TABLE t (id serial PRIMARY KEY, n numeric, a inet, m mood, j jsonb, v varchar(3) UNIQUE)",
     "INSERT INTO t (n, a, m, j, v) VALUES (1.5, '::1', 'ok', '[1]', 'a'), (2, NULL, NULL, NULL, 'b')",
     "UPDATE t SET v = 'c' WHERE id = 1", "DELETE FROM t WHERE id = 2", "OPTIMIZE TABLE t"},
    {"CREATE USER ada", "GRANT SELECT ON default.* TO ada", "CREATE FUNCTION twice AS x -> 2 * x"},
};

ObjectPtr decode(ByteReader& in) {
    static FakeFileSystem disk;
    static Engine engine("/db", disk);
    return decode_object(in, engine.catalog().rule_maker());
}

std::string logged_changes(FileSystem& disk, const Path& log) {
    std::string logged;
    for (const std::string& name : disk.list(log)) {
        const std::string bytes = disk.read(log / name);
        for (const Frame& frame : parse_segment(bytes, name).frames) {
            logged += frame.payload;
        }
    }
    return logged;
}

Root replayed(std::string_view logged) {
    Root root;
    replay_changes(logged, decode, root);
    return root;
}

std::string encoded(const Root& root) {
    ByteWriter out;
    write_root(out, root);
    return out.finish();
}

void read_rows(const StoredPart& part) {
    for (std::size_t column = 0; part.in_memory && column < part.rows->schema().size(); ++column) {
        part.deleted.as_bytes(part.row_count);
        part.rows->summary(column);
        touch(part.rows->read_column(column)->read(0, part.row_count));
    }
}

}  // namespace

std::vector<std::string> make_seeds() {
    std::vector<std::string> seeds;
    for (const std::vector<std::string>& script : scripts) {
        FakeFileSystem disk;
        Engine engine("/db", disk);
        TestSession session(engine);
        for (const std::string& statement : script) {
            session.run(statement);
            const std::string logged = logged_changes(disk, "/db/log");
            seeds.push_back(choices({changes}) + logged);
            seeds.push_back(choices({tree}) + encoded(replayed(logged)));
        }
    }
    return seeds;
}

void try_input(std::string_view input) {
    const bool is_tree = take_choice(input, forms) == tree;
    ByteReader in(input);
    const Root root = is_tree ? read_root(in, decode) : replayed(input);
    root.tables.for_each([](ObjectId /*id*/, const TableState& table) {
        table.parts.for_each([](PartId /*id*/, const StoredPartPtr& part) { read_rows(*part); });
    });
    encoded(root);
}

}  // namespace howdah::fuzz
