import { PYTHON, inRepository, sdkTests } from "./examples.mjs";

sdkTests("boto3", PYTHON, [inRepository("examples/boto3/dead_letters.py")]);
