import { javaCommand, sdkTests } from "./examples.mjs";

sdkTests("the SDK for Java", ...javaCommand("java", "DeadLetters"));
