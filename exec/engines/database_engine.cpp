#include "exec/engines/database_engine.h"

#include <vector>

#include "core/error.h"

namespace howdah {

static std::vector<DatabaseEngine*>& database_engines() {
    static std::vector<DatabaseEngine*> engines;
    return engines;
}

DatabaseEngine::DatabaseEngine() {
    database_engines().push_back(this);
}

DatabaseEngine::~DatabaseEngine() {
    std::erase(database_engines(), this);
}

DatabaseEngine& DatabaseEngine::named(const ast::Name& name) {
    for (DatabaseEngine* engine : database_engines()) {
        if (engine->has_name(name.text)) {
            return *engine;
        }
    }
    throw Error(SqlState::feature_not_supported, "database engine \"{}\" is not supported", name.text).at(name.offset);
}

}  // namespace howdah
