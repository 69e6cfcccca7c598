#include "exec/backup/contents.h"

#include "core/bytes.h"
#include "core/error.h"
#include "exec/backup/disks.h"
#include "storage/log/sealed.h"

namespace howdah {
namespace {

constexpr SealedKind contents_kind{"howdahBK"};
constexpr std::string_view file_name = "contents";

void write_part(const BackupPart& part, ByteWriter& out) {
    out.write_string(part.partition.id);
    out.write_string(part.partition.value);
    part.deleted.write(out);
    out.write_varint(part.files.size());
    for (const BackupFile& file : part.files) {
        for (const std::string* text : {&file.name, &file.digest, &file.holder.disk, &file.holder.name}) {
            out.write_string(*text);
        }
        out.write_varint(file.size);
    }
}

BackupPart read_part(ByteReader& in) {
    BackupPart part{{std::string(in.read_string()), std::string(in.read_string())}, RowMask::read(in)};
    for (std::uint64_t left = in.read_varint(); left > 0; --left) {
        BackupFile& file = part.files.emplace_back();
        for (std::string* text : {&file.name, &file.digest, &file.holder.disk, &file.holder.name}) {
            *text = in.read_string();
        }
        file.size = in.read_varint();
        if ((file.name + file.digest + part.partition.id).find('/') != std::string::npos) {
            throw Error(SqlState::data_corrupted, "the backup names a file outside its folders");
        }
    }
    return part;
}

}  // namespace

void write_contents(FileSystem& files, const Path& folder, const BackupContents& contents) {
    ByteWriter out;
    for (const auto& [id, entry] : contents) {
        entry.object->encode(out);
        out.write_varint(entry.is_included ? 1 : 0);
        out.write_fixed(entry.sequence.last);
        out.write_varint(entry.sequence.is_called ? 1 : 0);
        out.write_varint(entry.parts.size());
        for (const BackupPart& part : entry.parts) {
            write_part(part, out);
        }
    }
    const auto file = files.create(folder / file_name);
    file->write_at(0, seal(contents_kind, out.bytes()));
    file->sync();
}

BackupContents read_contents(FileSystem& files, const ast::Backup::Place& place, const MergeRuleMaker& make_rule) {
    const Path path = backup_folder(place) / file_name;
    if (!files.exists(path)) {
        throw Error(SqlState::undefined_object, R"(disk "{}" has no backup "{}")", place.disk, place.name)
            .suggesting(place.name, files.list(path.parent_path().parent_path()));
    }
    const std::string bytes = files.read(path);
    BackupContents contents;
    for (ByteReader in(unseal(contents_kind, bytes, path)); !in.at_end();) {
        BackupEntry entry{.object = decode_object(in, make_rule), .is_included = in.read_varint() != 0};
        entry.sequence = {in.read_fixed<std::int64_t>(), in.read_varint() != 0};
        for (std::uint64_t left = in.read_varint(); left > 0; --left) {
            entry.parts.push_back(read_part(in));
        }
        const ObjectId id = entry.object->id;
        contents.emplace(id, std::move(entry));
    }
    return contents;
}

std::vector<ObjectId> owned_sequences(const Table& table) {
    std::vector<ObjectId> sequences;
    for (const ColumnDefinition& column : table.definition.columns) {
        if (column.owned_sequence != no_object) {
            sequences.push_back(column.owned_sequence);
        }
    }
    return sequences;
}

}  // namespace howdah
