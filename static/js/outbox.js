// Entry point for every page of a room: sends drawings that are still queued from an earlier page.
import { getOutbox } from "./play/outbox.js";

getOutbox().flush();
