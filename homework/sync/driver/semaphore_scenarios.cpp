#include "scenario.hpp"
#include "semaphore.hpp"

void semaphore_in_steps() {
    const auto semaphore = std::make_unique<Semaphore>(2);
    Count passed;
    for (int thread = 1; thread <= 4; ++thread) {
        start("taker " + std::to_string(thread), [&] {
            semaphore->acquire();
            passed.add();
        });
    }
    settle();
    expect_count(passed.get(), 2, "Four threads ask a semaphore of 2 for a permit. Exactly two must get one",
                 "acquire must wait while the count of permits is 0, and then subtract 1 from it.");
    for (int permits = 3; permits <= 4; ++permits) {
        semaphore->release();
        settle();
        expect_count(passed.get() - (permits - 1), 1, "One release must let exactly one waiting thread go on",
                     "release must add only one permit, and a woken thread must test the count again, in a loop.");
    }
    join_all();

    // Permits are remembered while nobody waits, even beyond the starting count.
    for (int permit = 0; permit < 3; ++permit) semaphore->release();
    for (int permit = 0; permit < 3; ++permit) semaphore->acquire();
}

// The driver sends three messages and waits for three receipts. Three threads each take one and give one.
void semaphore_in_any_order() {
    constexpr int receivers = 3;
    const auto messages = std::make_unique<Semaphore>(0);
    const auto receipts = std::make_unique<Semaphore>(0);
    Count messages_left;
    Count receipts_left;
    const auto give = [](Semaphore& semaphore, Count& left) {
        left.add();
        semaphore.release();
    };
    const auto take = [](Semaphore& semaphore, Count& left) {
        semaphore.acquire();
        left.add(-1);
        expect(left.get() >= 0, "acquire returned, though no permit was left. Test the count again after every wait.");
    };
    for (int number = 1; number <= receivers; ++number) {
        start("receiver " + std::to_string(number), [&] {
            take(*messages, messages_left);
            give(*receipts, receipts_left);
        });
    }
    for (int number = 1; number <= receivers; ++number) give(*messages, messages_left);
    for (int number = 1; number <= receivers; ++number) take(*receipts, receipts_left);
    join_all();
}
