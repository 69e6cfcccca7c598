// Gives a target to libFuzzer. If the last argument is a folder, that is the corpus, and the seeds go there.
#include <filesystem>
#include <fstream>

#include "core/hash.h"
#include "tests/fuzz/target.h"

using namespace howdah;

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer declares these.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    fuzz::set_up();
    if (const std::filesystem::path corpus = (*arguments)[*count - 1]; std::filesystem::is_directory(corpus)) {
        for (const std::string& seed : fuzz::make_seeds()) {
            std::ofstream(corpus / fmt::format("seed-{:016x}", hash_bytes(seed))) << seed;
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    fuzz::is_accepted([&] { fuzz::try_input({bytes, size}); });
    return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
