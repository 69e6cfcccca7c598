#pragma once
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "pgwire/copy_client.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

/// A connection's prepared statements and portals, and the messages that work on them.
/// A statement lasts until it is closed. A portal, which is a statement with its parameters and its place in the
/// result, also ends with its transaction. The name "" is that of the unnamed one, which each new one replaces.
class ExtendedQuery {
public:
    ExtendedQuery(Session& session, CopyClient& client, MessageWriter& output);
    ExtendedQuery(const ExtendedQuery&) = delete;
    ExtendedQuery& operator=(const ExtendedQuery&) = delete;
    ~ExtendedQuery();

    void parse(FieldReader& body);
    void bind(FieldReader& body);
    void describe(FieldReader& body);
    void execute(FieldReader& body);
    void close(FieldReader& body);

    /// Commits, unless inside BEGIN.
    void finish_batch();
    void close_portals();
    void close_unnamed();

    /// The text of the statement that was last parsed or executed, which an error's offset counts in.
    std::string_view sql_in_hand() const;

private:
    struct Statement;
    struct Portal;

    void prepare(Statement& statement, std::span<const std::uint32_t> declared);
    void start(Portal& portal);
    void deallocate(const std::optional<std::string>& name);
    const std::shared_ptr<const Statement>& find_statement(std::string_view name) const;
    const std::shared_ptr<Portal>& find_portal(std::string_view name) const;

    Session& session_;
    CopyClient& client_;
    MessageWriter& output_;
    std::map<std::string, std::shared_ptr<const Statement>, std::less<>> statements_;
    std::map<std::string, std::shared_ptr<Portal>, std::less<>> portals_;
    std::shared_ptr<const Statement> in_hand_;
};

}  // namespace howdah::pgwire
