#include "storage/state/state_encoding.h"

#include "core/bytes.h"
#include "core/error.h"
#include "storage/part/memory_part.h"

namespace howdah {
namespace {

void write(ByteWriter& out, const std::vector<PartId>& ids) {
    out.write_varint(ids.size());
    for (const PartId id : ids) {
        out.write_varint(id);
    }
}

void write(ByteWriter& out, const StoredPart& part) {
    out.write_varint(part.row_count);
    if (part.row_count == 0) {
        return;
    }
    out.write_string(part.name.partition_id);
    out.write_string(part.partition_value);
    const PartName& name = part.name;
    for (const std::uint64_t number :
         {part.id, name.min_block, name.max_block, name.level, name.mutation, part.bytes}) {
        out.write_varint(number);
    }
    out.write_fixed(part.created_at);
    out.write_fixed(part.first_deleted_at);
    part.deleted.write(out);
    out.write_varint(part.in_memory ? 1 : 0);
    if (part.in_memory) {
        for (const Vector& column : static_cast<const MemoryPart&>(*part.rows).chunk().columns) {
            out.write_vector(column);
        }
    }
}

void write(ByteWriter& out, const PutObject& put) {
    put.object->encode(out);
}

void write(ByteWriter& /*out*/, const DropObject& /*drop*/) {}

void write(ByteWriter& out, const AddPart& addition) {
    write(out, addition.part);
}

void write(ByteWriter& out, const DropParts& drop) {
    write(out, drop.parts);
}

void write(ByteWriter& out, const ReplaceParts& replace) {
    write(out, replace.sources);
    write(out, replace.result);
}

void write(ByteWriter& out, const Mutate& mutation) {
    out.write_string(mutation.command);
    out.write_fixed(mutation.created_at);
    out.write_varint(mutation.steps.size());
    for (const Mutate::Step& step : mutation.steps) {
        out.write_varint(step.source);
        write(out, step.result);
        out.write_varint(step.keeps_rows ? 1 : 0);
    }
}

void write(ByteWriter& out, const Errand& errand) {
    out.write_fixed(errand.kind);
    out.write_varint(errand.id);
    out.write_string(errand.name);
}

void write(ByteWriter& out, const FinishErrands& finish) {
    write(out, finish.errands);
}

void write(ByteWriter& out, const HideRows& hidden) {
    out.write_varint(hidden.part);
    hidden.rows.write(out);
    out.write_fixed(hidden.time);
}

void write(ByteWriter& out, const WriteRows& written) {
    written.batch->write(out);
}

void write(ByteWriter& out, const FoldRows& fold) {
    out.write_varint(fold.masks.size());
    for (const HideRows& mask : fold.masks) {
        write(out, mask);
    }
    write(out, fold.part);
    out.write_varint(fold.through);
}

void write(ByteWriter& out, const InsertToken& token) {
    out.write_string(token.text);
    out.write_varint(token.partitions.size());
    for (const std::string& partition : token.partitions) {
        out.write_string(partition);
    }
}

void write(ByteWriter& out, const MutationRecord& mutation) {
    out.write_varint(mutation.block);
    out.write_string(mutation.command);
    out.write_fixed(mutation.created_at);
}

void write(ByteWriter& out, const TableState& table) {
    out.write_varint(table.next_block);
    out.write_varint(table.position);
    out.write_varint(table.parts.size());
    table.parts.for_each([&](PartId /*id*/, const StoredPartPtr& part) { write(out, *part); });
    out.write_varint(table.mutations.size());
    table.mutations.for_each([&](std::uint64_t /*block*/, const MutationRecord& mutation) { write(out, mutation); });
    out.write_varint(table.errands.size());
    table.errands.for_each([&](PartId /*id*/, const Errand& errand) { write(out, errand); });
    out.write_varint(table.tokens.all().size());
    table.tokens.all().for_each([&](std::uint64_t /*position*/, const InsertToken& token) { write(out, token); });
    table.recent.write(out);
}

void write(ByteWriter& out, const Advance& advance) {
    out.write_varint(advance.position);
    out.write_varint(advance.history ? 1 : 0);
    if (advance.history) {
        write(out, *advance.history);
    }
}

/// Reads what concerns one object.
class ObjectReader {
public:
    /// `object` is null while it is being created.
    ObjectReader(ByteReader& in, const ObjectDecoder& decode_object, ObjectPtr object)
        : in_(in), decode_object_(decode_object), object_(std::move(object)) {}

    decltype(Change::action) read_action() {
        switch (const std::uint64_t kind = in_.read_varint()) {
            case 0: return PutObject{decode_object_(in_)};
            case 1: return DropObject{};
            case 2: return AddPart{read_part()};
            case 3: return DropParts{read_ids()};
            case 4: return ReplaceParts{read_ids(), read_part()};
            case 5: return read_mutation();
            case 6: return read_errand();
            case 7: return FinishErrands{read_ids()};
            case 8: return read_mask();
            case 9: return read_token();
            case 10: return read_advance();
            case 11: return WriteRows{RowBatch::read(in_, schema())};
            case 12: return read_fold();
            default: throw Error(SqlState::data_corrupted, "the log holds a change of unknown kind {}", kind);
        }
    }

    TableState read_table() {
        TableState table;
        table.next_block = in_.read_varint();
        table.position = in_.read_varint();
        for (std::uint64_t left = in_.read_varint(); left > 0; --left) {
            table.add(std::make_shared<const StoredPart>(read_part()));
        }
        for (std::uint64_t left = in_.read_varint(); left > 0; --left) {
            const MutationRecord mutation{in_.read_varint(), read_text(), in_.read_fixed<std::int64_t>()};
            table.mutations.put(mutation.block, mutation);
        }
        for (std::uint64_t left = in_.read_varint(); left > 0; --left) {
            const Errand errand = read_errand();
            table.errands.put(errand.id, errand);
        }
        for (std::uint64_t left = in_.read_varint(); left > 0; --left) {
            table.tokens.add(read_token());
        }
        table.recent = RecentRows::read(in_, schema());
        return table;
    }

private:
    const Schema& schema() const {
        require_intact(object_ && object_->format);
        return object_->format->layout->schema;
    }

    HideRows read_mask() { return {in_.read_varint(), RowMask::read(in_), in_.read_fixed<std::int64_t>()}; }

    FoldRows read_fold() {
        std::vector<HideRows> masks(read_count(in_));
        std::ranges::generate(masks, [&] { return read_mask(); });
        return {std::move(masks), read_part(), in_.read_varint()};
    }

    std::string read_text() { return std::string(in_.read_string()); }

    std::vector<PartId> read_ids() {
        std::vector<PartId> ids(read_count(in_));
        std::ranges::generate(ids, [&] { return in_.read_varint(); });
        return ids;
    }

    StoredPart read_part() {
        StoredPart part{.row_count = in_.read_varint()};
        if (part.row_count == 0) {
            return part;
        }
        PartName& name = part.name;
        name.partition_id = read_text();
        part.partition_value = read_text();
        for (std::uint64_t* number :
             {&part.id, &name.min_block, &name.max_block, &name.level, &name.mutation, &part.bytes}) {
            *number = in_.read_varint();
        }
        part.created_at = in_.read_fixed<std::int64_t>();
        part.first_deleted_at = in_.read_fixed<std::int64_t>();
        part.deleted = RowMask::read(in_);
        part.in_memory = in_.read_varint() != 0;
        if (part.in_memory) {
            part.rows = read_rows(part.row_count);
        }
        return part;
    }

    std::shared_ptr<const Part> read_rows(std::size_t count) {
        Chunk rows{.rows = count};
        for (const NamedType& column : schema()) {
            rows.columns.push_back(in_.read_vector(column.type));
            require_intact(rows.columns.back().size() == count);
        }
        return std::make_shared<const MemoryPart>(object_->format->layout, std::move(rows));
    }

    Mutate read_mutation() {
        Mutate mutation{read_text(), in_.read_fixed<std::int64_t>()};
        for (std::uint64_t left = in_.read_varint(); left > 0; --left) {
            mutation.steps.push_back({in_.read_varint(), read_part(), in_.read_varint() != 0});
        }
        return mutation;
    }

    InsertToken read_token() {
        InsertToken token{read_text(), std::vector<std::string>(read_count(in_))};
        std::ranges::generate(token.partitions, [&] { return read_text(); });
        return token;
    }

    Advance read_advance() {
        return {in_.read_varint(), in_.read_varint() != 0 ? std::make_shared<const TableState>(read_table()) : nullptr};
    }

    Errand read_errand() { return {in_.read_fixed<Errand::Kind>(), in_.read_varint(), read_text()}; }

    ByteReader& in_;
    const ObjectDecoder& decode_object_;
    ObjectPtr object_;
};

void apply_stored(const Change& change, Root& root) {
    if (const auto* put = std::get_if<PutObject>(&change.action)) {
        const ObjectPtr namesake = root.definitions.find(put->object->parent, put->object->name);
        require_intact(put->object->id == change.object && (!namesake || namesake->id == change.object));
    }
    PartEvents ignored;
    root.apply(change, ignored);
}

}  // namespace

std::string encode_changes(std::span<const ChangePtr> changes) {
    ByteWriter out;
    for (const ChangePtr& change : changes) {
        if (change->logged) {
            out.write_varint(change->object);
            out.write_varint(change->action.index());
            std::visit([&](const auto& action) { write(out, action); }, change->action);
        }
    }
    return out.finish();
}

void replay_changes(std::string_view bytes, const ObjectDecoder& decode_object, Root& root) {
    for (ByteReader in(bytes); !in.at_end();) {
        const auto object = static_cast<ObjectId>(in.read_varint());
        apply_stored({object, ObjectReader(in, decode_object, root.definitions.find(object)).read_action()}, root);
    }
}

std::vector<Change> decode_changes(std::string_view bytes, const ObjectDecoder& decode_object, ObjectPtr object) {
    std::vector<Change> changes;
    for (ByteReader in(bytes); !in.at_end();) {
        const auto id = static_cast<ObjectId>(in.read_varint());
        changes.push_back({id, ObjectReader(in, decode_object, object).read_action()});
        if (const auto* put = std::get_if<PutObject>(&changes.back().action)) {
            object = put->object;
        }
    }
    return changes;
}

void write_root(ByteWriter& out, const Root& root) {
    std::vector<ObjectPtr> objects = root.definitions.all();
    std::erase_if(objects, [](const ObjectPtr& object) { return object->is_temporary; });
    out.write_varint(root.next_object);
    out.write_varint(root.next_part);
    out.write_varint(objects.size());
    for (const ObjectPtr& object : objects) {
        object->encode(out);
        if (object->has_durable_rows()) {
            write(out, root.table(object->id));
        }
    }
}

Root read_root(ByteReader& in, const ObjectDecoder& decode_object) {
    Root root{.next_object = static_cast<ObjectId>(in.read_varint()), .next_part = in.read_varint()};
    for (std::uint64_t left = in.read_varint(); left > 0; --left) {
        const ObjectPtr object = decode_object(in);
        apply_stored({object->id, PutObject{object}}, root);
        if (object->has_durable_rows()) {
            root.tables.put(object->id, ObjectReader(in, decode_object, object).read_table());
        }
    }
    return root;
}

}  // namespace howdah
