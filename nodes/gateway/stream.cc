#include "nodes/gateway/stream.h"

#include <grpc/byte_buffer_reader.h>
#include <grpc/support/alloc.h>

#include <span>
#include <utility>

#include "engine/runtime/check.h"

namespace tabletop::gateway {
namespace {

// A status travels in the trailers, which clients limit to 8 KiB, and escaping may triple it.
constexpr size_t kLongestStatusMessage = 2000;

std::string TrailerFor(const absl::Status& status) {
  return std::string(MessageOf(status).substr(0, kLongestStatusMessage));
}

std::string_view TextOf(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

grpc_byte_buffer* HandOver(std::string message) {
  auto* owned = new std::string(std::move(message));
  const auto release = [](void* bytes) { delete static_cast<std::string*>(bytes); };
  grpc_slice slice = grpc_slice_new_with_user_data(owned->data(), owned->size(), release, owned);
  grpc_byte_buffer* buffer = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  return buffer;
}

}  // namespace

void Stream::Expect(grpc_server* server, grpc_completion_queue* queue) {
  const auto stream = std::make_shared<Stream>(queue);
  Completion& tag = stream->PendingFor(Step::kArrived) = {stream, Step::kArrived};
  TT_CHECK(grpc_server_request_call(server, &stream->call_, &stream->details_, &stream->headers_, queue, queue, &tag) ==
           GRPC_CALL_OK);
}

Stream::Completion Stream::Complete(const grpc_event& event) {
  Completion done = std::move(*static_cast<Completion*>(event.tag));
  done.ok = done.step == Step::kEnded ? done.stream->cut_short_ == 0 : done.ok && event.success != 0;
  return done;
}

Stream::Stream(grpc_completion_queue* queue) : queue_(queue) {
  grpc_call_details_init(&details_);
  grpc_metadata_array_init(&headers_);
}

Stream::~Stream() {
  if (call_ != nullptr && !finished_) Abort(absl::UnavailableError("the gateway has gone"));
  DropRequest();
  grpc_byte_buffer_destroy(response_);
  grpc_slice_unref(trailer_);
  grpc_metadata_array_destroy(&headers_);
  grpc_call_details_destroy(&details_);
  if (call_ != nullptr) grpc_call_unref(call_);
}

std::string_view Stream::method() const { return TextOf(details_.method); }

std::string_view Stream::Header(std::string_view name) const {
  for (const grpc_metadata& header : std::span(headers_.metadata, headers_.count)) {
    if (TextOf(header.key) == name) return TextOf(header.value);
  }
  return "";
}

std::optional<Duration> Stream::TimeLeft() const {
  const gpr_timespec left = gpr_convert_clock_type(details_.deadline, GPR_TIMESPAN);
  if (left.tv_sec >= kForever / 1s) return std::nullopt;
  return left.tv_sec < 0 ? Duration() : left.tv_sec * 1s + Duration(left.tv_nsec);
}

void Stream::Attach(Connections& connections) {
  const std::unique_ptr<char, void (*)(void*)> peer(grpc_call_get_peer(call_), gpr_free);
  connection_ = connections.Use(peer.get());
}

void Stream::Learn(Step step, bool ok) {
  if (step == Step::kRead) state_.read = true;
  if (step == Step::kWritten) {
    state_.writing = false;
    grpc_byte_buffer_destroy(std::exchange(response_, nullptr));
  }
  if (!ok) state_.cancelled = true;
  if (state_.changed != nullptr) state_.changed->NotifyAll();
}

void Stream::Read() {
  if (!reading_) Start(Step::kRead, {Receiving()});
}

bool Stream::ReadAtOnce() { return state_.read = StartQuietly(Step::kRead, {Receiving()}); }

std::optional<ByteCount> Stream::RequestSize() const {
  return request_ == nullptr ? std::nullopt : std::optional(grpc_byte_buffer_length(request_));
}

grpc::Slice Stream::TakeRequest() {
  grpc_byte_buffer_reader reader;
  TT_CHECK(grpc_byte_buffer_reader_init(&reader, request_) != 0);
  grpc::Slice whole(grpc_byte_buffer_reader_readall(&reader), grpc::Slice::STEAL_REF);
  grpc_byte_buffer_reader_destroy(&reader);
  DropRequest();
  return whole;
}

void Stream::DropRequest() { grpc_byte_buffer_destroy(std::exchange(request_, nullptr)); }

void Stream::Watch() {
  if (!watching_) Start(Step::kEnded, {Watching()});
}

void Stream::Write(std::string message) {
  TT_CHECK(!std::exchange(state_.writing, true));
  Start(Step::kWritten, Sending(std::move(message)));
}

void Stream::Finish(const absl::Status& status, std::optional<std::string> last_message) {
  TT_CHECK(!state_.writing && !std::exchange(finished_, true));
  Batch batch = Sending(status.ok() ? std::move(last_message) : std::nullopt);
  auto& ending = batch.emplace_back(grpc_op{.op = GRPC_OP_SEND_STATUS_FROM_SERVER}).data.send_status_from_server;
  ending = {.status = static_cast<grpc_status_code>(status.code())};
  if (!status.ok()) {
    const std::string trailer = TrailerFor(status);
    ending.status_details = &(trailer_ = grpc_slice_from_copied_buffer(trailer.data(), trailer.size()));
  }
  if (watching_) return Start(Step::kFinished, batch);
  batch.push_back(Watching());
  StartQuietly(Step::kFinished, batch);
}

void Stream::Abort(const absl::Status& status) {
  grpc_call_cancel_with_status(call_, static_cast<grpc_status_code>(status.code()), TrailerFor(status).c_str(),
                               nullptr);
}

void Stream::Refuse(const absl::Status& status) {
  refused_ = true;
  Abort(status);
}

Stream::Batch Stream::Sending(std::optional<std::string> message) {
  Batch batch;
  if (!std::exchange(answering_, true)) {
    batch.push_back({.op = GRPC_OP_SEND_INITIAL_METADATA, .data = {.send_initial_metadata = {}}});
  }
  if (message) {
    response_ = HandOver(*std::move(message));
    batch.push_back({.op = GRPC_OP_SEND_MESSAGE, .data = {.send_message = {response_}}});
  }
  return batch;
}

grpc_op Stream::Receiving() {
  reading_ = true;
  return {.op = GRPC_OP_RECV_MESSAGE, .data = {.recv_message = {&request_}}};
}

grpc_op Stream::Watching() {
  watching_ = true;
  return {.op = GRPC_OP_RECV_CLOSE_ON_SERVER, .data = {.recv_close_on_server = {&cut_short_}}};
}

void Stream::Start(Step step, const Batch& batch) {
  Completion& tag = PendingFor(step) = {shared_from_this(), step};
  TT_CHECK(grpc_call_start_batch(call_, batch.data(), batch.size(), &tag, nullptr) == GRPC_CALL_OK);
}

bool Stream::StartQuietly(Step step, const Batch& batch) {
  grpc_completion_queue_thread_local_cache_init(queue_);
  Start(step, batch);
  void* tag = nullptr;
  int ok = 0;
  if (grpc_completion_queue_thread_local_cache_flush(queue_, &tag, &ok) == 0) return false;
  auto& caught = *static_cast<Completion*>(tag);
  if (&caught == &PendingFor(step) && ok != 0) {
    caught = {};
    return true;
  }
  // This thread may have completed some other operation first. An empty batch puts that in the queue after all.
  caught.ok = ok != 0;
  TT_CHECK(grpc_call_start_batch(caught.stream->call_, nullptr, 0, tag, nullptr) == GRPC_CALL_OK);
  return false;
}

}  // namespace tabletop::gateway
