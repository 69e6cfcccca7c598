// What all the sessions of an engine share.
#pragma once
#include "catalog/catalog.h"
#include "exec/backend.h"
#include "exec/engines/table_keys.h"
#include "exec/session.h"
#include "exec/statements/buffering.h"
#include "exec/statements/expiry.h"

namespace howdah {

struct Engine::State {
    State(const Path& folder, FileSystem& files);

    Catalog catalog;
    Backends backends{catalog};
    TableKeysCache table_keys;
    BufferFlusher buffers{catalog, table_keys};
    Expirer expirer{catalog, table_keys};
    Coordinator* coordinator = nullptr;
};

}  // namespace howdah
