import { built, sdkTests } from "./examples.mjs";

sdkTests("the SDK for Go", built("go"));
