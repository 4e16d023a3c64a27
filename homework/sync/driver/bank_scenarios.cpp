#include "bank.hpp"
#include "scenario.hpp"

// Every account starts with 100.

namespace {

// What is wrong even with one thread, or nothing.
std::string find_sequential_fault() {
    const auto describe = [](bool moved, int from, int to) {
        return std::string(moved ? "true" : "false") + ", with balances of " + std::to_string(from) + " and " +
               std::to_string(to);
    };
    for (const int cents : {30, 100, 101}) {
        for (const auto& [from, to] : {std::pair(0, 1), std::pair(1, 0)}) {
            std::vector<Balance> balances(2);
            const bool moved = std::make_unique<Bank>(balances)->transfer(from, to, cents);
            const std::string got = describe(moved, balances[from].read(), balances[to].read());
            const std::string wanted =
                cents <= 100 ? describe(true, 100 - cents, 100 + cents) : describe(false, 100, 100);
            if (got == wanted) continue;
            const std::string call =
                "transfer(" + std::to_string(from) + ", " + std::to_string(to) + ", " + std::to_string(cents) + ")";
            return wrong_result(call + " between two balances of 100", wanted, got);
        }
    }
    std::vector<Balance> balances(3);
    for (int account = 0; account < 3; ++account) balances[account].write(1 << 3 * account);
    const int total = std::make_unique<Bank>(balances)->total({2, 1});
    if (total == 72) return "";
    return "with balances of 1, 8 and 64, total({2, 1}) must be 72. Yours is " + std::to_string(total) + ".";
}

// A mistake in the arithmetic would otherwise look like a mistake in the locking.
void expect_of_bank(bool holds, const char* otherwise) {
    if (holds) return;
    const std::string fault = find_sequential_fault();
    scheduler::fail(fault.empty() ? otherwise : "The bank is wrong even with one thread: " + fault);
}

}  // namespace

void bank_in_any_order() {
    std::vector<Balance> balances(3);
    const auto bank = std::make_unique<Bank>(balances);
    Count changes[3];
    const auto transfer = [&](int from, int to, int cents) {
        const int moved = bank->transfer(from, to, cents) ? cents : 0;
        changes[from].add(-moved);
        changes[to].add(moved);
    };
    start("teller 1", [&] {
        transfer(0, 1, 70);
        transfer(1, 2, 10);
    });
    start("teller 2", [&] {
        transfer(1, 0, 20);
        transfer(2, 0, 5);
    });
    start("teller 3", [&] { transfer(0, 2, 70); });
    for (const std::vector<int>& accounts : {std::vector{2, 0, 1}, std::vector{1, 2, 0}}) {
        expect_of_bank(
            bank->total(accounts) == 300,
            "total saw a transfer half done. It must hold the mutexes of all its accounts at once, and a transfer "
            "must hold both of its own from its first read to its last write.");
        scheduler::note_progress();
    }
    join_all();
    for (int account = 0; account < 3; ++account) {
        expect_of_bank(
            balances[account].read() >= 0,
            "An account is overdrawn. Hold its mutex from the test of the balance until the new one is written.");
        expect_of_bank(
            balances[account].read() == 100 + changes[account].get(),
            "An update of a balance is lost. Hold the mutexes of both accounts from the first read to the last write.");
    }
    expect_of_bank(bank->transfer(1, 0, balances[1].read()), "A transfer is refused, though the money is there.");
    expect_of_bank(!bank->transfer(1, 2, 1), "A transfer from an empty account must be refused.");
    expect_of_bank(bank->total({1}) == 0, "total must add up only the accounts that it is given.");
}

// A transfer between accounts 1 and 2 is stuck on the disk, and another waits for it.
void bank_side_by_side() {
    std::vector<Balance> balances(4);
    Count disk_answers;
    balances[1].before_write = [&] { disk_answers.wait_for(1, "for the disk"); };
    const auto bank = std::make_unique<Bank>(balances);
    start("teller 1", [&] { bank->transfer(1, 2, 10); });
    settle();
    start("teller 2", [&] { bank->transfer(2, 1, 10); });
    settle();
    Count done;
    start("teller 3", [&] {
        bank->transfer(3, 0, 10);
        done.add();
        bank->total({0, 3});
        done.add();
    });
    settle();
    expect(done.get() == 2,
           "A slow transfer between two accounts holds up work on two others. Give each account its own mutex, and "
           "lock only the accounts that a call uses.");
    disk_answers.add();
    join_all();
}
