#include "catalog/sequences.h"

#include <doctest/doctest.h>

#include "catalog/catalog.h"
#include "storage/state/store.h"
#include "tests/unit/exec/test_session.h"

namespace howdah {

TEST_CASE("the counters of dropped sequences are forgotten, and no others") {
    FakeFileSystem disk;
    Engine engine("/db", disk);
    TestSession session(engine);
    TestSession other(engine);
    session.run("CREATE SEQUENCE altered; SELECT nextval('altered')");
    session.run("ALTER SEQUENCE altered INCREMENT 2");
    other.run("BEGIN; CREATE SEQUENCE uncommitted; SELECT nextval('uncommitted')");
    other.run("ALTER SEQUENCE uncommitted INCREMENT 2");

    for (int round = 0; round < 200; ++round) {
        session.run("CREATE SEQUENCE brief; SELECT nextval('brief'); DROP SEQUENCE brief");
    }

    CHECK(engine.catalog().store().root()->definitions.children(sequence_mark_namespace).size() < 100);
    CHECK(session.run("SELECT nextval('altered')") == "3");
    CHECK(other.run("SELECT nextval('uncommitted')") == "3");
}

}  // namespace howdah
