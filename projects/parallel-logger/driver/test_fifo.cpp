// Tests src/fifo.hpp against plain system calls at the other end.
#include <sys/ioctl.h>

#include "fifo.hpp"
#include "random.hpp"
#include "staff.hpp"

namespace {

using support::fail;

constexpr const char* path = "test.fifo";

struct Point {
    int x, y, z;
    bool operator==(const Point&) const = default;
};

void one_value(const Settings& settings) {
    make_fifo(path);
    const Point sent{settings.seed, -1, INT_MIN};
    Fifo<Point> reader(path, End::read);
    const RawEnd raw_reader(path, O_RDONLY);
    Fifo<Point> writer(path, End::write);
    step("sending one value, and reading its bytes");
    if (!writer.send(&sent, 1)) fail("send returned false, though there is a reader");
    if (int bytes = 0; ioctl(raw_reader.get(), FIONREAD, &bytes) == 0 && bytes != sizeof sent)
        std::fprintf(stderr, "send wrote %d of the value's %zu bytes. write takes a size in bytes.\n", bytes,
                     sizeof sent);
    if (raw_reader.take(sizeof sent) != bytes_of(sent)) fail("send wrote other bytes than the value's");

    step("writing two values, and receiving them one at a time");
    const Point two[] = {sent, {4, 5, 6}};
    RawEnd(path, O_WRONLY).put(two, sizeof two);
    for (const Point& wanted : two) {
        Point got{};
        if (!reader.receive(&got, 1)) fail("receive returned false, though a whole value was waiting in the FIFO");
        if (got == wanted) continue;
        int left = 0;
        ioctl(raw_reader.get(), FIONREAD, &left);
        fail(
            "receive did not give the next value. Two values of %zu bytes each were sent, and %d bytes are still in "
            "the FIFO. receive must read count * sizeof(T) bytes into the values",
            sizeof got, left);
    }
    Fifo<Point> both(path, End::both);
    if (Point got{}; !both.send(&sent, 1) || !both.receive(&got, 1) || got != sent)
        fail("End::both does not send and receive");
}

void value_in_pieces(const Settings& settings) {
    make_fifo(path);
    Fifo<Point> reader(path, End::read);
    const RawEnd writer(path, O_WRONLY);
    const Point sent{1, settings.seed, 3};
    step("writing a value a byte at a time, each once the one before was read");
    const support::Peer dripper("writer", [&] {
        for (const char byte : bytes_of(sent)) {
            writer.put(&byte, 1);
            for (int unread = 1; unread > 0 && ioctl(writer.get(), FIONREAD, &unread) == 0;) usleep(200);
        }
    });
    Point got{};
    if (!reader.receive(&got, 1))
        fail("receive returned false while the value was still arriving. It must block, and read again for the rest");
    if (got != sent) {
        fail(
            "receive returned before the whole value had come, or did not put its pieces together. Call read until all "
            "the bytes have come, and "
            "store each piece after the bytes so far");
    }
}

void more_than_a_pipe(const Settings& settings) {
    make_fifo(path);
    make_fifo("back.fifo");
    const RawEnd echo_in(path, O_RDWR);
    const RawEnd echo_out("back.fifo", O_RDWR);
    Fifo<int> writer(path, End::write);
    Fifo<int> reader("back.fifo", End::read);
    const std::vector<int> sent = support::Random(settings.seed).integers(50'021);
    const std::size_t size = sent.size() * sizeof(int);
    const support::Peer echo("echo", [&] { echo_out.put(echo_in.take(size).data(), size); });
    step("sending more values than a pipe holds, and receiving them back");
    std::vector<int> got(sent.size());
    if (!writer.send(sent.data(), sent.size())) fail("send gave up when the pipe was full");
    if (!reader.receive(got.data(), got.size()) || got != sent) fail("receive did not give all the values");
}

void other_end_leaves(const Settings& /*unused*/) {
    make_fifo(path);
    Point point{};
    RawEnd raw_reader(path, O_RDONLY);
    Fifo<Point> writer(path, End::write);
    raw_reader = {};
    step("sending when the reader has gone");
    if (writer.send(&point, 1)) fail("send returned true, though there is no reader");

    step("receiving when the writer has gone in the middle of a value");
    make_fifo("half.fifo");
    Fifo<Point> reader("half.fifo", End::read);
    RawEnd("half.fifo", O_WRONLY).put(&point, sizeof point / 2);
    if (reader.receive(&point, 1))
        fail("receive returned true for half a value. When read returns 0, the rest will never come");

    step("opening for writing when there is no reader");
    try {
        const Fifo<Point> unheard(path, End::write);
    } catch (const std::exception&) {
        return;
    }
    fail("the constructor should have failed. With O_WRONLY | O_NONBLOCK, open returns -1 if there is no reader");
}

void tidy(const Settings& /*unused*/) {
    umask(0);
    make_fifo("stale.fifo");
    {
        const FifoName fresh(path);
        const FifoName stale("stale.fifo");
        struct stat status {};
        if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)) fail("FifoName made no FIFO");
        if ((status.st_mode & 0677) != 0600)
            fail("the FIFO's mode is 0%o. Only its owner may use it: 0600", status.st_mode & 0777);
        const Fifo<int> both(path, End::both);
    }
    expect_no_fifos("by FifoName's destructor");
}

constexpr Scenario scenarios[] = {{"one-value", one_value},
                                  {"pieces", value_in_pieces},
                                  {"large", more_than_a_pipe},
                                  {"leaves", other_end_leaves},
                                  {"tidy", tidy}};

}  // namespace

int main(int argc, char** argv) { return run_tests<scenarios>("test-fifo", argc, argv); }
