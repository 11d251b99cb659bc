// Entry point for the lesson list and the presenter's notes.
import { initPresenterControls } from "./lesson/presenter-controls.js";

initPresenterControls(document);
