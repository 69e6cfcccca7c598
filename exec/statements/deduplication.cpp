#include "exec/statements/deduplication.h"

#include <charconv>

#include "core/bytes.h"
#include "core/hash.h"
#include "exec/session.h"

namespace howdah {
namespace {

constexpr std::size_t longest_token = 1024;

/// A hash of rows in their order, whatever chunks they come in.
class RowDigest {
public:
    /// Only the listed columns count, since a default such as `now()` differs when an insert is repeated.
    explicit RowDigest(const std::vector<std::size_t>& listed) : listed_(listed) {}

    void add(const Chunk& rows) {
        std::vector<Vector> columns(listed_.size());
        std::ranges::transform(listed_, columns.begin(), [&](std::size_t position) { return rows.columns[position]; });
        CountedVector<std::uint64_t> hashes(rows.rows, 0);
        if (!columns.empty()) {
            hash_rows(columns, hashes.data());
        }
        for (const std::uint64_t hash : hashes) {
            chain_ = combine_hashes(chain_, hash);
            sum_ += hash;
        }
        rows_ += rows.rows;
    }

    std::string finish() const {
        ByteWriter digest;
        digest.write_fixed(chain_);
        digest.write_fixed(sum_);
        digest.write_varint(rows_);
        for (const std::size_t position : listed_) {
            digest.write_varint(position);
        }
        return fmt::format("{:x}-{:x}", chain_, hash_bytes(digest.bytes()));
    }

private:
    const std::vector<std::size_t>& listed_;
    std::uint64_t chain_ = 0;
    std::uint64_t sum_ = 0;
    std::uint64_t rows_ = 0;
};

}  // namespace

Quorum quorum_of(const Settings& settings) {
    Quorum quorum;
    if (const auto given = settings.others.find("insert_quorum"); given != settings.others.end()) {
        const std::string& text = given->second;
        quorum.is_majority = text == "auto";
        std::from_chars(text.data(), text.data() + text.size(), quorum.replicas);
    }
    return quorum;
}

std::uint64_t insert_once(StatementContext& context, const TablePtr& table, const std::vector<std::size_t>& listed,
                          const std::function<void(Insertion&)>& fill) {
    Transaction& transaction = context.transaction;
    const Transaction::Savepoint start = transaction.savepoint();
    // A query's own SETTINGS come into force only as it is bound, within `fill`.
    const Settings& settings = context.query.settings;
    const auto hashes_rows = [&] { return settings.insert_deduplicate && settings.insert_deduplication_token.empty(); };
    RowDigest digest(listed);
    std::uint64_t rows = 0;
    bool is_repeat = false;
    {
        Insertion insertion(context, table, listed);
        insertion.observe([&](const Chunk& chunk) {
            if (hashes_rows()) {
                digest.add(chunk);
            }
        });
        fill(insertion);
        rows = insertion.finish();
        is_repeat = insertion.is_repeat();
    }
    transaction.require_quorum(quorum_of(settings));
    if (rows == 0 || (settings.insert_deduplication_token.empty() && !settings.insert_deduplicate)) {
        return rows;
    }
    if (settings.insert_deduplication_token.size() > longest_token) {
        throw Error(SqlState::program_limit_exceeded, "insert_deduplication_token can have at most {} bytes",
                    longest_token);
    }
    const std::string token = hashes_rows() ? "rows:" + digest.finish() : "text:" + settings.insert_deduplication_token;
    if (!is_repeat && !transaction.has_token(*table, token)) {
        transaction.add_token(*table, token, start);
        return rows;
    }
    transaction.rollback_to(start);
    context.client->notice(
        Error(SqlState::successful_completion, "table \"{}\" already has this insert, skipping", table->name));
    return 0;
}

}  // namespace howdah
