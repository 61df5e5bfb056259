#include "nodes/host/http.h"

#include <fmt/core.h>

#include <array>
#include <asio/write.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>

namespace tabletop::host {
namespace {

namespace http = boost::beast::http;
using Site = std::function<Page(std::string_view path)>;

// Its pending reads and writes keep it alive.
class Visit : public std::enable_shared_from_this<Visit> {
 public:
  Visit(std::shared_ptr<Socket> socket, Site site) : socket_(std::move(socket)), site_(std::move(site)) {}

  void Read() {
    socket_->async_read_some(asio::buffer(request_) + size_,
                             [alive = shared_from_this()](asio::error_code error, size_t count) {
                               alive->size_ += count;
                               if (!error) alive->Parse();
                             });
  }

 private:
  void Parse() {
    boost::beast::error_code error;
    parsed_ += parser_.put(boost::asio::buffer(request_.data() + parsed_, size_ - parsed_), error);
    if (!parser_.is_header_done()) {
      const bool unfinished = !error || error == http::error::need_more;
      return unfinished && size_ < request_.size() ? Read() : Answer({400, "malformed or overlong request\n"});
    }
    const http::verb method = parser_.get().method();
    if (method != http::verb::get && method != http::verb::head) return Answer({405, "use GET\n"});
    const std::string_view target(parser_.get().target().data(), parser_.get().target().size());
    Answer(site_(target.substr(0, target.find('?'))), method == http::verb::get);
  }

  void Answer(const Page& page, bool with_body = true) {
    response_ = fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\n"
        "Allow: GET, HEAD\r\nConnection: close\r\n\r\n{}",
        page.status, std::string(http::obsolete_reason(http::int_to_status(page.status))), page.text.size(),
        with_body ? page.text : "");
    asio::async_write(*socket_, asio::buffer(response_),
                      [alive = shared_from_this()](asio::error_code /*error*/, size_t /*written*/) {});
  }

  std::shared_ptr<Socket> socket_;
  Site site_;
  std::array<char, 8 * kKiB> request_;
  size_t size_ = 0;
  size_t parsed_ = 0;
  http::request_parser<http::empty_body> parser_;
  std::string response_;
};

}  // namespace

Port::Handler ServeHttp(Site site) {
  return [site = std::move(site)](std::shared_ptr<Socket> socket, Address /*remote*/) {
    std::make_shared<Visit>(std::move(socket), site)->Read();
  };
}

}  // namespace tabletop::host
