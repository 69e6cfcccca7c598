#include <cstdio>
#include <cstdlib>
#include <span>

#include "tests/runner/page.h"
#include "tests/runner/script.h"

int main(int argument_count, char** arguments) {
    if (argument_count < 2) {
        std::fputs("Usage: sql_runner {FILE.test | PAGE.md}...\n", stderr);
        return EXIT_FAILURE;
    }
    int status = EXIT_SUCCESS;
    for (const std::filesystem::path file : std::span(arguments, argument_count).subspan(1)) {
        try {
            (file.extension() == ".md" ? howdah::testing::check_page : howdah::testing::run_script)(file);
            std::printf("pass %s\n", file.c_str());
        } catch (const std::exception& failure) {
            std::printf("FAIL %s\n%s\n", file.c_str(), failure.what());
            status = EXIT_FAILURE;
        }
    }
    return status;
}
