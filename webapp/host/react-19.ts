/** React 17 and 18 come with scripts that do this. */

import React from "react";
import ReactDOM from "react-dom";
import { createRoot } from "react-dom/client";

Object.assign(window, { React, ReactDOM: { ...ReactDOM, createRoot } });
