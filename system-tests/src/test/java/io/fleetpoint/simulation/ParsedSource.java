package io.fleetpoint.simulation;

import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** A Java source file with its syntax tree. */
record ParsedSource(Path file, String text, CompilationUnitTree tree, SourcePositions positions) {
    static ParsedSource parse(Path file, String text) {
        DiagnosticListener<JavaFileObject> failOnError = diagnostic -> {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                throw new IllegalArgumentException(diagnostic.toString());
            }
        };
        JavacTask task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, failOnError, List.of("-proc:none"), null, List.of(inMemory(file, text)));
        try {
            CompilationUnitTree tree = task.parse().iterator().next();
            return new ParsedSource(file, text, tree, Trees.instance(task).getSourcePositions());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static JavaFileObject inMemory(Path file, String text) {
        return new SimpleJavaFileObject(URI.create("memory:/" + file.getFileName()), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    int start(Tree node) {
        return (int) positions.getStartPosition(tree, node);
    }

    int end(Tree node) {
        return (int) positions.getEndPosition(tree, node);
    }

    /** The statement or the case that starts exactly here. */
    TreePath statementAt(int position) {
        Deque<TreePath> paths = new ArrayDeque<>(List.of(new TreePath(tree)));
        while (!paths.isEmpty()) {
            TreePath path = paths.remove();
            Tree node = path.getLeaf();
            if ((node instanceof StatementTree || node instanceof CaseTree) && start(node) == position) {
                return path;
            }
            CodePattern.children(node).forEach(child -> paths.add(new TreePath(path, child)));
        }
        throw new IllegalStateException(file + " has a rule's marker that is not directly above a statement or a case");
    }
}
