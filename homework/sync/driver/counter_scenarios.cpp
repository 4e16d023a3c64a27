#include "counter.hpp"
#include "scenario.hpp"

namespace {

// What is wrong even with one thread, or nothing.
std::string find_sequential_fault(bool fails_spuriously) {
    const auto describe = [](bool added, int count) {
        return std::string(added ? "true" : "false") + ", with a count of " + std::to_string(count);
    };
    for (const int before : {3, 8, 9}) {
        int operations = 0;
        AtomicInt count([&] {
            scheduler::step("uses the counter");
            return fails_spuriously && ++operations <= 3;
        });
        count.store(before);
        const bool added = add_within_limit(count, 2, 10);
        const std::string got = describe(added, count.load());
        const std::string wanted = before <= 8 ? describe(true, before + 2) : describe(false, before);
        if (got != wanted)
            return wrong_result("adding 2 to " + std::to_string(before) + " with a limit of 10", wanted, got);
    }
    return "";
}

// A mistake in the arithmetic would otherwise look like a mistake in the atomic operations.
void expect_of_counter(bool holds, const char* otherwise) {
    if (holds) return;
    if (const std::string fault = find_sequential_fault(false); !fault.empty())
        scheduler::fail(std::string(otherwise) + "\nThe counter is wrong even with one thread: " + fault);
    if (!find_sequential_fault(true).empty())
        scheduler::fail(
            "The counter is wrong whenever compare_exchange_weak fails. After a failure, try again in a loop.");
    scheduler::fail(std::string(otherwise) +
                    "\nIt is right with one thread. Another thread can change the count between any two "
                    "operations, so store only by a compare-and-swap from the value that was tested, and test again "
                    "whenever that fails.");
}

}  // namespace

// Three threads ask for 2 seats, twice each, in a hall of 10.
void counter_in_any_order() {
    std::atomic<int> operations = 0;
    AtomicInt taken([&] {
        scheduler::step("uses the counter");
        return operations.fetch_add(1, std::memory_order_relaxed) % 5 == 3;
    });
    Count granted;
    const auto book_twice = [&] {
        for (int booking = 0; booking < 2; ++booking) {
            const bool added = add_within_limit(taken, 2, 10);
            expect_of_counter(added || taken.load() == 10, "An addition is refused, though it fits.");
            granted.add(added ? 2 : 0);
        }
    };
    start("clerk 1", book_twice);
    start("clerk 2", book_twice);
    book_twice();
    join_all();
    expect_of_counter(granted.get() == 10, "Of six additions of 2 with a limit of 10, exactly five must succeed.");
    expect_of_counter(taken.load() == 10, "The counter is not the sum of the additions that succeeded.");
    expect_of_counter(!add_within_limit(taken, 3, 12) && taken.load() == 10,
                      "Adding 3 to 10 would pass a limit of 12.");
    expect_of_counter(add_within_limit(taken, 0, 10), "Adding 0 to 10 stays within a limit of 10.");
}

// One thread stops before its first operation, or its second, and so on. Another must finish all the same.
void counter_with_a_stopped_thread() {
    for (int stop_at = 1; stop_at <= 4; ++stop_at) {
        Count operations;
        Count rival_started;
        Count rival_done;
        AtomicInt taken([&] {
            scheduler::step("uses the counter");
            if (rival_started.get() > 0) return false;
            operations.add();
            if (operations.get() == stop_at) rival_done.wait_for(1, "to be scheduled again");
            return false;
        });
        start("the stopped clerk", [&] { add_within_limit(taken, 1, 10); });
        settle();
        rival_started.add();
        start("the rival", [&] {
            add_within_limit(taken, 2, 10);
            rival_done.add();
        });
        settle();
        expect(rival_done.get() == 1, "A stopped thread holds up another, so the counter is not lock-free.");
        join_all();
        expect(taken.load() == 3, "An addition is lost.");
    }
}
