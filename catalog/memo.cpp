// Memos, and how a transaction reads and changes them.
#include "catalog/memo.h"

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "storage/state/store.h"

namespace howdah {

Memo::Memo(ObjectId memo, ObjectId owner, std::string memo_key, std::string memo_value)
    : key(std::move(memo_key)), value(std::move(memo_value)) {
    id = memo;
    parent = memo_namespace;
    name = name_of(owner, key);
    depends_on = {owner};
}

std::string Memo::name_of(ObjectId owner, const std::string& key) {
    return std::to_string(owner) + "/" + key;
}

MemoPtr Transaction::find_memo(ObjectId owner, const std::string& key) {
    return std::static_pointer_cast<const Memo>(view().definitions_.find(memo_namespace, Memo::name_of(owner, key)));
}

std::vector<MemoPtr> Transaction::memos(ObjectId owner) {
    std::vector<MemoPtr> all;
    for (const ObjectPtr& object : view().definitions_.dependents(owner)) {
        if (object->parent == memo_namespace) {
            all.push_back(std::static_pointer_cast<const Memo>(object));
        }
    }
    return all;
}

void Transaction::put_memo(ObjectId owner, const std::string& key, std::string value) {
    const ObjectPtr replaced = lock_child_name(memo_namespace, Memo::name_of(owner, key));
    const ObjectId id = replaced ? replaced->id : catalog_.store().new_object_id();
    record({id, PutObject{std::make_shared<const Memo>(id, owner, key, std::move(value))}});
}

void Transaction::drop_memo(ObjectId owner, const std::string& key) {
    if (const ObjectPtr memo = lock_child_name(memo_namespace, Memo::name_of(owner, key))) {
        record({memo->id, DropObject{}});
    }
}

}  // namespace howdah
