#include "catalog/catalog.h"

#include "catalog/sequences.h"
#include "catalog/transaction.h"
#include "storage/state/store.h"
#include "storage/state/upkeep.h"

namespace howdah {

Catalog::Catalog(const Path& folder, FileSystem& files, MergeRuleMaker make_rule)
    : make_rule_(std::move(make_rule)),
      store_(std::make_unique<Store>(files, folder, [this](ByteReader& in) { return decode_object(in, make_rule_); })),
      upkeep_(std::make_unique<Upkeep>(*store_)) {
    complete_start();
    sequences_ = std::make_shared<Sequences>(*this);
}

void Catalog::complete_start() {
    const Cancellation uncancelled;
    Transaction transaction(*this, uncancelled);
    if (!find_role("default")) {
        const Privileges basic = bits_of(Privilege::connect, Privilege::usage, Privilege::temporary);
        transaction.put_role({default_user, "default", {.can_login = true, .is_superuser = true}});
        transaction.put_role({public_role, "public", {.grants = {{.granted = basic}}}});
    }
    transaction.create_database("default", true);
    for (const DatabasePtr& database : transaction.snapshot().databases()) {
        for (const TablePtr& table : transaction.snapshot().detached_tables(*database)) {
            if (table->definition.attachment == Attachment::detached_until_restart) {
                transaction.attach_table(*table);
            }
        }
    }
    transaction.commit();
}

RolePtr Catalog::find_role(std::string_view name) const {
    return std::static_pointer_cast<const Role>(store_->root()->definitions.find(role_namespace, std::string(name)));
}

std::vector<RolePtr> Catalog::roles() const {
    std::vector<RolePtr> all;
    for (const ObjectPtr& role : store_->root()->definitions.children(role_namespace)) {
        if (role->id != public_role) {
            all.push_back(std::static_pointer_cast<const Role>(role));
        }
    }
    return all;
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
