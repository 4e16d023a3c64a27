// Simulates the server for one run of your client. It follows a fixed script, so do not use it as a model for yours.
#include <poll.h>

#include "staff.hpp"

namespace {

using support::fail;
using support::Peer;

Peer start_client(int lines, int length) {
    return Peer::program(
        "client", {"--pace", "0", "--count", std::to_string(lines).c_str(), "--length", std::to_string(length).c_str()},
        Peer::Output::discarded);
}

// Waits until the client has written here, or has hung up. False if it ends without doing either.
bool await(const RawEnd& end, const Peer& client) {
    pollfd events[] = {{end.get(), POLLIN, 0}, {client.output(), 0, 0}};
    poll(events, 2, -1);
    return poll(events, 1, 0) == 1;
}

RawEnd make_and_open(const std::string& path, int access) {
    make_fifo(path);
    return {path, access};
}

struct Desk {
    RawEnd requests = make_and_open(requests_path, O_RDWR);
    RawEnd tickets = make_and_open(tickets_path, O_RDWR);

    void await_request(Peer& client) const {
        step("waiting for the client's request");
        if (!await(requests, client)) client.expect_alive();
        requests.take(sizeof(Request));
    }

    RawEnd admit(Peer& client, Ticket ticket) const {
        await_request(client);
        RawEnd messages = make_and_open(client_path(ticket), O_RDONLY);
        tickets.put(&ticket, sizeof ticket);
        step("the ticket is sent; reading the client's messages");
        if (!await(messages, client)) client.expect_alive();
        return messages;
    }
};

void expect_message(const RawEnd& messages, Peer& client, int line, std::size_t padded) {
    std::string wanted = "pid " + std::to_string(client.pid()) + " line " + std::to_string(line);
    if (wanted.size() < padded) wanted.resize(padded, '.');
    const std::string header = messages.take(sizeof(Length));
    if (header.size() < sizeof(Length)) fail("the client hung up before message %d", line);
    Length length = 0;
    std::memcpy(&length, header.data(), sizeof length);
    if (length != wanted.size()) {
        fail("message %d has %zu bytes, but its Length says %u. The %zu bytes that were read as the Length are %s",
             line, wanted.size(), length, header.size(), support::quote(header).c_str());
    }
    if (const std::string text = messages.take(length); text != wanted) {
        fail("message %d is %s, not %s", line, support::quote(text).c_str(), support::quote(wanted).c_str());
    }
}

void sends(const Settings& settings) {
    const Desk desk;
    Peer client = start_client(settings.lines, settings.length);
    const RawEnd messages = desk.admit(client, settings.seed + 1000U);
    for (int line = 1; line <= settings.lines; ++line) expect_message(messages, client, line, settings.length);
    if (!messages.take(1).empty()) fail("there are more bytes after the last message");
    client.expect_exit(0);
    if (pollfd more{desk.requests.get(), POLLIN, 0}; poll(&more, 1, 0) == 1)
        fail("the client wrote more than one Request");
}

void no_server(const Settings& /*unused*/) {
    step("starting the client where no server has ever run");
    start_client(1, 0).expect_exit(1);
    step("starting the client where a killed server has left its FIFOs");
    make_fifo(requests_path);
    make_fifo(tickets_path);
    start_client(1, 0).expect_exit(1);
}

void no_ticket(const Settings& /*unused*/) {
    Desk desk;
    Peer client = start_client(1, 0);
    desk.await_request(client);
    client.settle();  // else the verdict would depend on whether it has opened the second FIFO yet
    step("the server ends without sending a ticket, so the client must report an error");
    desk.requests = {};
    desk.tickets = {};
    client.expect_exit(1);
}

void server_leaves(const Settings& /*unused*/) {
    constexpr int length = 1000;
    const Desk desk;
    Peer client = start_client(2000, length);  // far more than a pipe holds
    expect_message(desk.admit(client, 7), client, 1, length);
    step("the server has closed the client's FIFO after one message, so the client must report an error");
    client.expect_exit(1);
}

constexpr Scenario scenarios[] = {
    {"sends", sends}, {"no-server", no_server}, {"no-ticket", no_ticket}, {"server-leaves", server_leaves}};

}  // namespace

int main(int argc, char** argv) { return run_tests<scenarios>("test-client", argc, argv); }
