#include "catalog/catalog.h"

#include "catalog/transaction.h"
#include "storage/state/store.h"
#include "storage/state/upkeep.h"

namespace howdah {

Catalog::Catalog(const Path& folder, FileSystem& files)
    : store_(std::make_unique<Store>(files, folder, decode_object)), upkeep_(std::make_unique<Upkeep>(*store_)) {
    const Cancellation uncancelled;
    Transaction transaction(*this, uncancelled);
    transaction.create_database("default", true);
    transaction.commit();
}

Catalog::~Catalog() = default;

void Catalog::allow_merges(const Table* table, bool allowed) {
    if (table) {
        upkeep_->allow_merges(table->id, allowed);
        return;
    }
    for (const ObjectPtr& object : store_->root()->definitions.all()) {
        if (object->format) {
            upkeep_->allow_merges(object->id, allowed);
        }
    }
}

}  // namespace howdah
