// A C++ user of libheaptop that does what each line of its standard input says, then prints it.
#include <heaptop.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

namespace
{

heaptop_counter requests;

void add_on_threads(int threads, int each)
{
    std::vector<std::thread> running(threads);
    for (std::thread &thread : running) {
        thread = std::thread([each] {
            for (int i = 0; i < each; i++) {
                heaptop_add(requests, 1);
            }
        });
    }
    for (std::thread &thread : running) {
        thread.join();
    }
}

void fork_and_add()
{
    if (fork() == 0) {
        heaptop_add(requests, 5);
        heaptop_start("child");
        heaptop_add(requests, 2);
        std::printf("child %d\n", getpid());
        std::fflush(stdout);
        pause();
    }
}

void churn_until_killed()
{
    std::puts("churning");
    std::fflush(stdout);
    for (long i = 0;; i++) {
        heaptop_set(heaptop_gauge_new(("gauge." + std::to_string(i % 2000)).c_str(), HEAPTOP_COUNT),
                    i);
        heaptop_phase(i % 2 != 0 ? "a" : "a much longer name", i);
    }
}

void obey(const std::string &line)
{
    if (line == "threads") {
        add_on_threads(8, 100000);
    } else if (line == "add") {
        heaptop_add(requests, 7);
    } else if (line == "off" || line == "on") {
        heaptop_enable(line == "on");
    } else if (line == "fork") {
        fork_and_add();
    } else if (line == "odd") {
        heaptop_name_thread("=cmd()\"\n\x1B[2J\xFF");
        heaptop_set(heaptop_gauge_new("=odd\"name\\\n\x1B[2J\xFF", HEAPTOP_COUNT), 3);
        heaptop_set_text(heaptop_text_new("gc.cause"), "=cmd(\"x\",\n1)\x1B[2J\xFF");
    } else if (line == "flood") {
        for (int i = 0; i < 2 * HEAPTOP_MAX_COUNTERS; i++) {
            heaptop_add(heaptop_counter_new(("c" + std::to_string(i)).c_str(), HEAPTOP_COUNT), 1);
        }
    } else if (line == "wrap") {
        for (int cycle = 0; cycle < 200; cycle++) {
            heaptop_pause("full", cycle);
            heaptop_idle();
        }
    } else if (line == "churn") {
        churn_until_killed();
    }
}

} // namespace

int main()
{
    requests = heaptop_counter_new("alloc.total", HEAPTOP_BYTES);
    heaptop_set(heaptop_gauge_new("queue.length", HEAPTOP_COUNT), 42);
    heaptop_set(heaptop_gauge_new("heap.used", HEAPTOP_NANOSECONDS), 1);
    if (heaptop_start("publisher") != 0) {
        return 1;
    }
    std::cout << "READY" << std::endl;
    int number = 0;
    for (std::string line; std::getline(std::cin, line) && line != "quit";) {
        obey(line);
        std::cout << "done " << ++number << std::endl;
    }
}
