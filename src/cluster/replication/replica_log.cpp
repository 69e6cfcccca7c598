#include "cluster/replication/replica_log.h"

#include <algorithm>
#include <array>

#include "core/bytes.h"
#include "sql/printer.h"

namespace howdah::cluster {
namespace {

using enum Operation::Kind;

/// A replica that is further behind copies another's parts, as it does for any write that it was not sent.
constexpr std::uint64_t kept_entries = 100;
constexpr std::array lasting_children = {"shape", "origin", "log", "replicas", "live", "dropped"};

std::string encode(const Membership& member) {
    ByteWriter out;
    out.write_string(member.address.text());
    out.write_varint(member.last_position);
    out.write_string(member.last_write);
    for (const std::string& receipt : member.last_receipts) {
        out.write_string(receipt);
    }
    return out.finish();
}

std::string encode(const LogEntry& entry) {
    ByteWriter out;
    out.write_string(entry.write);
    out.write_string(entry.author);
    out.write_fixed(entry.reach);
    out.write_fixed(entry.is_merge);
    out.write_fixed(entry.time);
    return out.finish();
}

void append(std::vector<Operation>& operations, std::vector<Operation> more) {
    std::ranges::move(more, std::back_inserter(operations));
}

}  // namespace

std::string shape_of(const TableDefinition& table) {
    std::string text;
    for (const ColumnDefinition& column : table.columns) {
        text += fmt::format("{} {}{}, ", quote_identifier(column.name), column.type.name(),
                            column.default_expression ? " = " + to_sql(*column.default_expression) : "");
    }
    for (const ast::IndexDeclaration& index : table.storage.indexes) {
        text += to_sql(index) + ", ";
    }
    ast::Storage storage = table.storage;
    storage.settings.clear();
    storage.primary_key = storage.primary_key ? storage.primary_key : storage.order_by;
    return text + to_sql(storage);
}

std::string ReplicaLog::below(std::string_view child) const {
    return fmt::format("{}/{}", path_, child);
}

std::string ReplicaLog::live_path(const Address& address) const {
    return below(fmt::format("live/{},{}", address.text(), name_));
}

std::string ReplicaLog::lock_path(Reach reach) const {
    return below(reach == Reach::definition ? "altering" : "rewriting");
}

Error ReplicaLog::not_a_member() const {
    return Error(SqlState::object_not_in_prerequisite_state, R"(ZooKeeper no longer knows replica "{}" of "{}")", name_,
                 path_)
        .with_hint("The table is read-only until SYSTEM RESTORE REPLICA is run for it.");
}

std::vector<Operation> ReplicaLog::founding(const Applicant& applicant) const {
    ByteWriter origin;
    origin.write_string(applicant.user);
    origin.write_varint(applicant.position);
    return {{create, below("shape"), applicant.shape},
            {create, below("origin"), origin.finish()},
            {create, below("log"), std::to_string(applicant.position)},
            {create, below("replicas")},
            {create, below("live")},
            {create, below("dropped")}};
}

void ReplicaLog::check_applicant(const Applicant& applicant, const std::string& shape) {
    if (membership()) {
        throw Error(SqlState::duplicate_object, R"(replica "{}" of "{}" already exists)", name_, path_)
            .with_hint("Choose another name or path, or run SYSTEM DROP REPLICA if its server has gone for good.");
    }
    const auto origin = session_.read(below("origin"));
    if (!origin) {
        return;
    }
    ByteReader in(origin->data);
    // A replica gets all rows, whatever its owner may read.
    if (const std::string_view founder = in.read_string(); !applicant.is_superuser && applicant.user != founder) {
        throw Error(SqlState::insufficient_privilege, "permission denied to add a replica to \"{}\"", path_)
            .with_detail("Only superusers and the user who created its first replica may.");
    }
    if (applicant.position == 0 && shape != applicant.shape) {
        throw Error(SqlState::invalid_table_definition, "the table differs from the other replicas of \"{}\"", path_)
            .with_detail("They have {}, and it has {}.", shape, applicant.shape);
    }
    if (applicant.position > in.read_varint() && !former_membership()) {
        throw Error(SqlState::object_not_in_prerequisite_state, "this replica has writes that \"{}\" lacks", path_)
            .with_hint("Restore the replica with the highest log_pointer first, with no other at the path.");
    }
}

void ReplicaLog::add_replica(const Applicant& applicant) {
    // Others may found or remove the path at the same time.
    for (int tries = 0; tries < 100; ++tries) {
        std::vector<Operation> operations;
        if (const auto shape = session_.read_latest(below("shape"))) {
            check_applicant(applicant, shape->data);
            operations.push_back({check, below("shape"), "", shape->version});
        } else {
            session_.create_path(path_);
            operations = founding(applicant);
        }
        Membership member;
        if (std::optional<Membership> former = former_membership()) {
            if (former->last_position == applicant.position + 1) {
                member = std::move(*former);  // It has yet to finish its last write.
            }
            operations.push_back({remove, below("dropped/" + name_)});
        }
        member.address = applicant.address;
        operations.push_back({create, below("replicas/" + name_), encode(member)});
        if (!session_.first_failing(operations)) {
            return;
        }
    }
    throw Error(SqlState::object_in_use, "path \"{}\" in ZooKeeper is in use for something else", path_);
}

void ReplicaLog::remove_replica(bool may_return) {
    while (const std::optional<Membership> member = membership()) {
        leave(member->address);
        const auto shape = session_.read(below("shape"));
        if (!shape) {
            return;
        }
        // Of two that leave at once, one fails on this version, and then finds that it is the last.
        std::vector<Operation> operations = {{set, below("shape"), shape->data, shape->version},
                                             {remove, below("replicas/" + name_), "", member->version}};
        if (replica_names().size() == 1) {
            for (const std::string_view child : lasting_children) {
                append(operations, child == "replicas" ? std::vector<Operation>{{remove, below(child)}}
                                                       : session_.removal_of(below(child)));
            }
        } else if (may_return) {
            operations.push_back({create, below("dropped/" + name_), encode(*member)});
        }
        session_.first_failing(operations);
    }
    session_.attempt({remove, path_});
}

std::optional<Membership> ReplicaLog::membership_in(std::string_view folder) {
    const auto contents = session_.read_latest(below(fmt::format("{}/{}", folder, name_)));
    if (!contents) {
        return std::nullopt;
    }
    ByteReader in(contents->data);
    Membership member{Address::parse(in.read_string()), in.read_varint(), std::string(in.read_string())};
    while (!in.at_end()) {
        member.last_receipts.emplace_back(in.read_string());
    }
    member.version = contents->version;
    return member;
}

std::vector<std::string> ReplicaLog::replica_names() {
    return session_.children(below("replicas"));
}

Membership ReplicaLog::shut_out_earlier_writes(const Address& address) {
    while (std::optional<Membership> member = membership()) {
        member->address = address;
        if (session_.attempt({set, below("replicas/" + name_), encode(*member), member->version})) {
            ++member->version;
            return *member;
        }
    }
    throw not_a_member();
}

void ReplicaLog::go_live(const Address& address) {
    // That of an earlier session may linger. In one step, so that no writer sees neither.
    const std::array<Operation, 2> replacement = {
        {{remove, live_path(address)}, {create_ephemeral, live_path(address)}}};
    if (session_.first_failing(replacement) && !session_.attempt(replacement[1])) {
        throw not_a_member();
    }
}

void ReplicaLog::leave(const Address& address) {
    session_.attempt({remove, live_path(address)});
}

std::vector<LiveReplica> ReplicaLog::live_replicas() {
    const std::vector<std::string> children = session_.children(below("live"));
    std::vector<LiveReplica> replicas(children.size());
    std::ranges::transform(children, replicas.begin(), [](const std::string& child) {
        const std::size_t comma = child.find(',');
        return LiveReplica{child.substr(comma + 1), Address::parse(child.substr(0, comma))};
    });
    return replicas;
}

LogHead ReplicaLog::head() {
    const auto contents = session_.read_latest(below("log"));
    if (!contents) {
        throw not_a_member();
    }
    return {std::stoull(contents->data), contents->version};
}

std::optional<LogEntry> ReplicaLog::entry(std::uint64_t position) {
    const auto contents = session_.read(below(fmt::format("log/{}", position)));
    if (!contents) {
        return std::nullopt;
    }
    ByteReader in(contents->data);
    return LogEntry{std::string(in.read_string()), std::string(in.read_string()), in.read_fixed<Reach>(),
                    in.read_fixed<bool>(), in.read_fixed<std::int64_t>()};
}

std::vector<Operation> ReplicaLog::appending(const LogHead& head, const Membership& member,
                                             const LogEntry& entry) const {
    const std::uint64_t position = head.position + 1;
    std::vector<Operation> operations = {{set, below("replicas/" + name_), encode(member), member.version},
                                         {set, below("log"), std::to_string(position), head.version},
                                         {create, below(fmt::format("log/{}", position)), encode(entry)}};
    // Each append raises the log's version by one, so that counts the entries since the log began.
    if (static_cast<std::uint32_t>(head.version) >= kept_entries) {
        operations.push_back({remove, below(fmt::format("log/{}", position - kept_entries))});
    }
    return operations;
}

Operation ReplicaLog::reshaping(std::string shape) const {
    return {set, below("shape"), std::move(shape)};
}

}  // namespace howdah::cluster
