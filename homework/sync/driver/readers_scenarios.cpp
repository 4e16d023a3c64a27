#include "read_write_lock.hpp"
#include "scenario.hpp"

namespace {

enum class Role { reader, writer };

// The data that the lock protects, with a check on which threads are using it.
class Room {
public:
    void visit(Role role, const std::function<void()>& stay) {
        const int sleeps = scheduler::sleeps_so_far();
        if (role == Role::reader) {
            lock_->lock_shared();
            if (writers_.get() > 0) refuse("lock_shared", "writer", sleeps);
            readers_.add();
            const int seen = data_;
            stay();
            expect(data_ == seen, "The data changed under a reader.");
            readers_.add(-1);
            lock_->unlock_shared();
        } else {
            lock_->lock();
            if (readers_.get() > 0) refuse("lock", "reader", sleeps);
            if (writers_.get() > 0) refuse("lock", "writer", sleeps);
            writers_.add();
            ++data_;
            stay();
            writers_.add(-1);
            lock_->unlock();
        }
    }

    int readers() const { return readers_.get(); }
    int writers() const { return writers_.get(); }

private:
    [[noreturn]] static void refuse(const std::string& function, const std::string& inside, int sleeps_before) {
        const bool has_waited = scheduler::sleeps_so_far() > sleeps_before;
        scheduler::fail(function + " returned while a " + inside + " was inside" +
                        (has_waited ? ", after a wait. A woken thread must test its whole condition again, in a loop."
                                    : ", and did not wait at all.") +
                        "\nCheck that the condition in " + function + " keeps it out while a " + inside +
                        " is inside, and that each " + inside + " is recorded from when it enters until it leaves.");
    }

    std::unique_ptr<ReadWriteLock> lock_ = std::make_unique<ReadWriteLock>();
    Count readers_;
    Count writers_;
    int data_ = 0;
};

std::string name_of(Role role, int number) {
    return (role == Role::reader ? "reader " : "writer ") + std::to_string(number);
}

// Threads that come one at a time, and stay inside until the driver sends them away.
class Visitors {
public:
    explicit Visitors(Room& room) : room_(room) {}

    void add(Role role) {
        start(name_of(role, ++arrivals_), [this, role] {
            room_.visit(role, [this] {
                entries_.add();
                departures_.wait_for(entries_.get());
            });
        });
        settle();
    }

    // The one that has been inside longest, if any is.
    void dismiss_one() {
        if (departures_.get() < entries_.get()) departures_.add();
        settle();
    }

    void dismiss_all() {
        departures_.add(arrivals_);
        join_all();
    }

private:
    Room& room_;
    int arrivals_ = 0;
    Count entries_;
    Count departures_;
};

// One thread waits while threads of the other kind keep arriving, each before the previous one has left.
void wait_behind_relay(Role waiter, Role relay, const char* otherwise) {
    constexpr int most_overtakers = 10;
    Room room;
    Visitors visitors(room);
    Count got_in;
    for (int earlier = 0; earlier < 2; ++earlier) visitors.add(relay);
    start(name_of(waiter, 0), [&] {
        scheduler::be_unlucky();
        room.visit(waiter, [&] { got_in.add(); });
    });
    settle();
    for (int round = 0; round < most_overtakers + 2 && got_in.get() == 0; ++round) {
        visitors.add(relay);
        visitors.dismiss_one();
    }
    expect(got_in.get() == 1, otherwise);
    visitors.dismiss_all();
}

}  // namespace

void readers_in_steps() {
    Room room;
    Visitors visitors(room);
    visitors.add(Role::reader);
    visitors.add(Role::reader);
    expect_count(room.readers(), 2, "A second reader must get in beside the first, so two must be inside");
    visitors.add(Role::writer);
    visitors.dismiss_one();
    visitors.dismiss_one();
    expect_count(room.writers(), 1, "The last reader has left. The one waiting writer must now be inside");
    visitors.add(Role::reader);
    visitors.add(Role::reader);
    visitors.dismiss_one();
    expect_count(room.readers(), 2, "The writer has left. The two waiting readers must now be inside");
    visitors.add(Role::writer);
    visitors.add(Role::writer);
    visitors.dismiss_one();
    visitors.dismiss_one();
    expect_count(room.writers(), 1, "The last reader has left. Of two waiting writers, one must now be inside");
    visitors.dismiss_all();
}

void readers_in_a_crowd() {
    constexpr int crowd = 70;
    Room room;
    Visitors visitors(room);
    for (int readers = 1; readers <= crowd; ++readers) {
        visitors.add(Role::reader);
        expect(room.readers() == readers, "A reader is kept out, though no writer is inside or waiting.");
    }
    visitors.dismiss_all();
}

void readers_in_any_order() {
    Room room;
    const auto visit_twice = [&](Role role) {
        for (int visit = 0; visit < 2; ++visit) room.visit(role, [] { scheduler::step("is inside"); });
    };
    start("reader 1", [&] { visit_twice(Role::reader); });
    start("writer 1", [&] { visit_twice(Role::writer); });
    start("reader 2", [&] { visit_twice(Role::reader); });
    visit_twice(Role::writer);
    join_all();
}

void writer_among_readers() {
    wait_behind_relay(Role::writer, Role::reader, "A writer starves: more than 10 later readers got in before it.");
}

void reader_among_writers() {
    wait_behind_relay(Role::reader, Role::writer, "A reader starves: more than 10 later writers got in before it.");
}
