// Simulates any number of clients of your server from one thread, and checks each line of the log as it arrives. The
// log is itself a FIFO, so a test can block the server in the middle of a line by not reading it.
#pragma once

#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "random.hpp"
#include "staff.hpp"

class Crowd {
public:
    explicit Crowd(int seed) : random_(seed), log_(open_log()), server_(start_server()) {
        step("waiting for the server to call announce_ready");
        std::string said;
        for (char letter = 0; !said.ends_with("ready\n"); said += letter) {
            if (read(server_.output(), &letter, 1) != 1)
                give_up("the server has closed a descriptor that it did not open");
        }
        requests_ = {requests_path, O_WRONLY};
        tickets_ = {tickets_path, O_RDONLY};
        if (!requests_.is_open() || !tickets_.is_open()) give_up("the server is ready, but its two FIFOs are not open");
    }

    support::Peer& server() { return server_; }

    // From now on the log holds one page.
    void narrow_log() const { fcntl(log_.get(), F_SETPIPE_SZ, 1); }

    Ticket take_ticket() {
        const Request request = 1;
        const std::string bytes = requests_.put(&request, sizeof request) ? tickets_.take(sizeof(Ticket)) : "";
        if (bytes.size() < sizeof(Ticket))
            give_up("the server has closed its FIFOs. It must hold both open at both ends");
        Ticket ticket = 0;
        std::memcpy(&ticket, bytes.data(), sizeof ticket);
        return ticket;
    }

    // Clients are numbered from 0, in the order in which they connect.
    void connect(int count) {
        step(count == 1 ? "a client asks for a ticket" : "clients ask for tickets, and all stay connected");
        for (int more = 0; more < count; ++more) {
            const std::string path = client_path(take_ticket());
            RawEnd end(path, O_WRONLY);
            if (!end.is_open())
                give_up("a client has its ticket, but the server does not have " + path + " open for reading");
            clients_.push_back({std::move(end)});
        }
    }

    // A message that no other equals. It has `length` bytes, if that leaves room for its label.
    std::string compose(int client, std::size_t length = 0) {
        std::string text =
            "client " + std::to_string(client) + " line " + std::to_string(clients_[client].lines.size() + 1) + " ";
        length = length > 0 ? std::max(length, text.size()) : text.size() + random_.integer(1, 20);
        text.resize(length, static_cast<char>(random_.integer('a', 'z')));
        return text;
    }

    static std::string frame(const std::string& message) {
        return bytes_of(static_cast<Length>(message.size())) + message;
    }

    // These four only plan. write_planned() and catch_up() act.
    void plan_bytes(int client, const std::string& bytes) { clients_[client].unsent += bytes; }
    void plan_line(int client, std::string message) {
        const bool has_newline = message.find('\n') != std::string::npos;
        std::replace(message.begin(), message.end(), '\n', ' ');
        if (has_newline) with_newline_ = message;
        clients_[client].lines.push_back(message);
        ++lines_due_;
    }
    void plan_message(int client, const std::string& message) {
        plan_bytes(client, frame(message));
        plan_line(client, message);
    }

    // To the server, a killed client looks like this: its descriptor is closed, possibly in the middle of a message.
    void plan_hang_up(int client) { clients_[client].leaving = true; }

    // Sends a message of at most PIPE_BUF bytes, if there is room just now.
    void offer_message(int client, const std::string& message) {
        const std::string bytes = frame(message);
        if (write(clients_[client].end.get(), bytes.data(), bytes.size()) > 0) plan_line(client, message);
    }

    // Writes what fits, without waiting. True if nothing is left.
    bool write_planned() {
        bool done = true;
        for (Client& client : clients_) {
            if (!client.unsent.empty()) write_some(client);
            if (client.unsent.empty() && client.leaving) client.end = {};
            done = done && client.unsent.empty();
        }
        return done;
    }

    // For a client that the server may stop listening to: it sends for as long as the server reads, and then hangs up.
    void send_while_heard(int client) {
        Client& sender = clients_[client];
        sender.leaving = true;
        for (std::size_t before = 0; !sender.unsent.empty() && sender.unsent.size() != before; server_.settle()) {
            before = sender.unsent.size();
            write_some(sender);
        }
        sender.unsent.clear();
        sender.end = {};
    }

    // The client sends 4,000 bytes every 10 ms, and the signal follows its first. Returns when the server has stopped
    // listening. A round counts only if the server keeps up, so a busy machine or a pause cannot use them up.
    void talk_through_signal(int client, int signal) {
        constexpr int most_rounds = 300;
        constexpr int usual_pipe_size = 65536;
        const int end = clients_[client].end.get();
        fchmod(end, 0600 | S_ISVTX);  // see wait_for_talker in prompt_signals.cpp
        offer_batch(client);
        server_.send_signal(signal);
        for (int rounds = 0, unread = 0; await_room(end); usleep(10'000)) {
            ioctl(end, FIONREAD, &unread);
            if (offer_batch(client) && unread < usual_pipe_size && ++rounds > most_rounds)
                support::fail(
                    "the server still reads from this client, 3 seconds and 1 MB after the signal. Read what "
                    "waits in the FIFO when the signal comes, and then stop");
        }
        fchmod(end, 0600);
        clients_[client].end = {};
    }

    // Sends all that is planned, and waits until every message is in the log.
    void catch_up() {
        while (!write_planned() || lines_seen_ < lines_due_) {
            std::vector<pollfd> events = {{log_.get(), POLLIN, 0}};
            for (const Client& client : clients_) {
                if (!client.unsent.empty()) events.push_back({client.end.get(), POLLOUT, 0});
            }
            if (stays_quiet(events.data(), events.size())) {
                server_.settle();
                if (poll(events.data(), events.size(), 0) == 0) step(describe_wait().c_str());
            }
            poll(events.data(), events.size(), -1);
            if (read_log() == 0) give_up("the server has closed the log");
        }
    }

    // Once the server has nothing left to do, the log must hold no more than was sent.
    void finish() {
        catch_up();
        server_.expect_alive();
        while (read_log() > 0) server_.settle();
        expect_whole_lines();
    }

    // After a signal: reads the log to its end.
    void await_exit() {
        fcntl(log_.get(), F_SETFL, 0);
        while (read_log() > 0) continue;
        server_.expect_exit(0);
        expect_whole_lines();
    }

    void await_shutdown() {
        await_exit();
        if (lines_seen_ < lines_due_)
            support::fail("%zu messages were accepted before the signal, and the log has %zu", lines_due_, lines_seen_);
    }

private:
    struct Client {
        RawEnd end;
        std::string unsent{};
        std::vector<std::string> lines{};  // all that it has sent or will send
        std::size_t logged = 0;
        bool leaving = false;
    };

    static RawEnd open_log() {
        make_fifo("log");
        return {"log", O_RDONLY};
    }

    static support::Peer start_server() {
        return support::Peer::program("server", {"log", "--ready", "3"}, support::Peer::Output::discarded);
    }

    [[noreturn]] void give_up(const std::string& reason) {
        server_.expect_alive();
        support::fail("%s", reason.c_str());
    }

    // How far the missing messages have come on their way to the log.
    std::string describe_wait() const {
        const std::string text =
            "the log has " + std::to_string(lines_seen_) + " of " + std::to_string(lines_due_) + " lines";
        if (!unread_.empty()) return text + ", and then " + support::quote(unread_) + " with no newline at its end";
        for (const Client& client : clients_) {
            if (client.logged >= client.lines.size()) continue;
            const std::string& next = client.lines[client.logged];
            int unread = 0;
            ioctl(client.end.get(), FIONREAD, &unread);
            return text + ". The next of client " + std::to_string(&client - clients_.data()) + " is " +
                   support::quote(next) + " (" + std::to_string(next.size()) + " bytes). " +
                   (!client.end.is_open() ? "That client has sent it and hung up"
                    : unread > 0          ? "The server is not reading that client's FIFO, where bytes are waiting"
                                          : "The server has read all of its bytes, but has not written it to the log");
        }
        return text;
    }

    std::string describe_difference(const std::string& message, const std::string& sent) const {
        const std::size_t same = std::ranges::mismatch(message, sent).in1 - message.begin();
        const std::string text =
            "does not hold the client's next message, which has " + std::to_string(sent.size()) + " bytes.\n";
        if (same < message.size() && same < sent.size()) {
            return text + "From byte " + std::to_string(same) + " of the message, it has " +
                   support::quote(message.substr(same)) + " in place of " + support::quote(sent.substr(same));
        }
        if (same < message.size())
            return text + "The whole message is followed by " + support::quote(message.substr(same));
        const std::string cut = text + "It is cut short after " + std::to_string(same) + " of them";
        if (sent[same] == '\0') return cut + ", at a zero byte. A message is not a C string: use its length";
        if (sent == with_newline_ && sent[same] == ' ') return cut + ". Each newline in a message must become a space";
        return cut + ", and lacks " + support::quote(sent.substr(same));
    }

    void write_some(Client& client) {
        const ssize_t size = write(client.end.get(), client.unsent.data(), client.unsent.size());
        if (size > 0) client.unsent.erase(0, size);
        if (size >= 0 || errno == EAGAIN) return;
        if (!client.leaving)
            give_up(
                "the server hung up on a client that kept to the protocol. Does it mistake 'no writer yet' for "
                "the end of the input?");
        client.unsent.clear();
    }

    // Sends 40 messages in one write of at most PIPE_BUF bytes, if there is room just now.
    bool offer_batch(int client) {
        const std::string message = compose(client, 100 - sizeof(Length));
        std::string bytes;
        for (int copy = 0; copy < 40; ++copy) bytes += frame(message);
        if (write(clients_[client].end.get(), bytes.data(), bytes.size()) < 0) return false;
        for (int copy = 0; copy < 40; ++copy) plan_line(client, message);
        return true;
    }

    // Keeps the log flowing until a client's FIFO has room. False if the server has closed either.
    bool await_room(int end) {
        while (true) {
            pollfd events[] = {{log_.get(), POLLIN, 0}, {end, POLLOUT, 0}};
            poll(events, 2, -1);
            if (read_log() == 0 || (events[1].revents & POLLERR) != 0) return false;
            if (events[1].revents != 0) return true;
        }
    }

    // Returns what read() does.
    ssize_t read_log() {
        char chunk[65536];
        const ssize_t size = read(log_.get(), chunk, sizeof chunk);
        if (size > 0) unread_.append(chunk, size);
        std::size_t start = 0;
        for (std::size_t end = 0; (end = unread_.find('\n', start)) != std::string::npos; start = end + 1) {
            check_line(unread_.substr(start, end - start));
        }
        unread_.erase(0, start);
        return size;
    }

    void check_line(const std::string& line) {
        const std::string number = std::to_string(++lines_seen_) + ": ";
        if (!line.starts_with(number)) refuse(line, "should start with " + support::quote(number));
        const std::string message = line.substr(number.size());
        // An unlabelled message can only be the first client's.
        const std::size_t sender = message.starts_with("client ") ? std::strtoul(&message[7], nullptr, 10) : 0;
        Client& client = clients_[sender < clients_.size() ? sender : 0];
        const auto next = client.lines.begin() + static_cast<std::ptrdiff_t>(client.logged++);
        if (next != client.lines.end() && *next == message) return;
        const auto found = std::find(client.lines.begin(), client.lines.end(), message);
        if (found == client.lines.end())
            refuse(line, next == client.lines.end()
                             ? "is not a whole message that was sent: it is cut short, or mixed with another"
                             : describe_difference(message, *next));
        refuse(line,
               found < next ? "is repeated" : "comes before an earlier message of its client, which is lost or late");
    }

    [[noreturn]] void refuse(const std::string& line, const std::string& fault) const {
        support::fail("line %zu of the log, %s (%zu bytes), %s", lines_seen_, support::quote(line).c_str(), line.size(),
                      fault.c_str());
    }

    void expect_whole_lines() const {
        if (!unread_.empty()) support::fail("the log ends in %s, with no newline", support::quote(unread_).c_str());
    }

    support::Random random_;
    RawEnd log_;
    RawEnd requests_;
    RawEnd tickets_;
    std::vector<Client> clients_;
    std::string unread_;
    std::string with_newline_;  // the latest message that had one, as the log must show it
    std::size_t lines_due_ = 0;
    std::size_t lines_seen_ = 0;
    support::Peer server_;  // last, so that it is ended before its FIFOs close under it
};
