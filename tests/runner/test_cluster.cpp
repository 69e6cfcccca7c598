#include "tests/runner/test_cluster.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>
#include <thread>

#include "tests/runner/sql_client.h"

namespace howdah::testing {

ReservedPort::ReservedPort() : descriptor_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof(address);
    auto* any = reinterpret_cast<sockaddr*>(&address);
    const int on = 1;
    if (::bind(descriptor_, any, length) != 0 || ::getsockname(descriptor_, any, &length) != 0 ||
        ::setsockopt(descriptor_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot reserve a port");
    }
    number_ = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() {
    ::close(descriptor_);
}

void TestZooKeeper::start() {
    const std::string configuration =
        folder_.write("zoo.cfg", fmt::format("tickTime=500\ndataDir={}\nclientPort={}\nclientPortAddress=127.0.0.1\n"
                                             "admin.enableServer=false\nmaxClientCnxns=0\npreAllocSize=1024\n",
                                             data_folder().string(), port()));
    process_.emplace(std::vector<std::string>{"java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp",
                                              "/usr/share/java/zookeeper.jar",
                                              "org.apache.zookeeper.server.ZooKeeperServerMain", configuration},
                     Process::Capture::output);
}

void TestZooKeeper::lose_data() const {
    std::filesystem::remove_all(data_folder());
}

TestCluster::TestCluster() {
    for (std::size_t index = 0; index < size; ++index) {
        const std::string file = folder_.write(fmt::format("{}.toml", index + 1), configuration(index));
        nodes_.emplace_back(std::vector<std::string>{"--config", file}, ports_[index].number());
    }
    await_zookeeper();
}

std::string TestCluster::configuration(std::size_t index) const {
    std::string text = fmt::format(
        "[macros]\nshard = \"0{}\"\nreplica = \"r{}\"\n[zookeeper]\nhosts = [\"127.0.0.1:{}\"]\n"
        "[cluster]\nsecret = \"only for the tests in {}\"\n",
        index / 2 + 1, index % 2 + 1, zookeeper_.port(), folder_.path().filename().string());
    const auto add_shard = [&](std::string_view cluster, int weight, std::initializer_list<std::size_t> members) {
        text += fmt::format("[[clusters.{}.shards]]\nweight = {}\nreplicas = [", cluster, weight);
        for (const std::size_t member : members) {
            text += fmt::format("\"127.0.0.1:{}\",", ports_[member - 1].number());
        }
        text += "]\n";
    };
    for (std::size_t member = 1; member <= size; ++member) {
        add_shard("four_shards", 1, {member});
    }
    add_shard("two_by_two", 1, {1, 2});
    add_shard("two_by_two", 1, {3, 4});
    add_shard("weighted", 1, {1});
    add_shard("weighted", 3, {3});
    return text;
}

void TestCluster::await_zookeeper() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    for (const TestServer& node : nodes_) {
        while (node.is_running() &&
               connect_by_postgres(node)->run("SELECT count() FROM system.distributed_ddl_queue").error) {
            if (std::chrono::steady_clock::now() > deadline) {
                throw std::runtime_error("ZooKeeper has not started");
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
    }
}

}  // namespace howdah::testing
