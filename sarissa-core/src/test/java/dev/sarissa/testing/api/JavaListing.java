package dev.sarissa.testing.api;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javassist.ClassPool;
import javassist.CtBehavior;
import javassist.CtClass;
import javassist.CtField;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.NotFoundException;
import javassist.bytecode.AccessFlag;

/**
 * Lists the public classes of a package and of those below it, each followed by its members, indented. A line reads like a declaration with
 * erased types, and ends with the generic signature if there is one. {@link JavaStubs} reads it back.
 */
final class JavaListing {
    static final List<Map.Entry<String, Integer>> FLAGS = List.of(
            Map.entry("public", AccessFlag.PUBLIC),
            Map.entry("protected", AccessFlag.PROTECTED),
            Map.entry("static", AccessFlag.STATIC),
            Map.entry("final", AccessFlag.FINAL),
            Map.entry("abstract", AccessFlag.ABSTRACT),
            Map.entry("varargs", AccessFlag.VARARGS),
            Map.entry("enum", AccessFlag.ENUM),
            Map.entry("annotation", AccessFlag.ANNOTATION),
            Map.entry("interface", AccessFlag.INTERFACE));

    private JavaListing() {}

    static List<String> of(Class<?> member) throws IOException {
        Path folder = Path.of(URI.create(
                        member.getResource(member.getSimpleName() + ".class").toString()))
                .getParent();
        ClassPool pool = new ClassPool(true);
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (String name : files.map(
                            file -> folder.relativize(file).toString().replace('/', '.'))
                    .filter(name -> name.endsWith(".class") && !name.contains("internal."))
                    .map(name -> name.replace(".class", ""))
                    .sorted()
                    .toList()) {
                CtClass type = pool.get(member.getPackageName() + "." + name);
                if (isVisible(type)) {
                    lines.add(header(type));
                    lines.addAll(members(type));
                }
            }
        } catch (NotFoundException e) {
            throw new IOException(e);
        }
        return lines;
    }

    private static boolean isVisible(CtClass type) throws NotFoundException {
        return isVisible(type.getModifiers())
                && (type.getDeclaringClass() == null || isVisible(type.getDeclaringClass()));
    }

    private static boolean isVisible(int flags) {
        return (Modifier.isPublic(flags) || Modifier.isProtected(flags)) && (flags & AccessFlag.SYNTHETIC) == 0;
    }

    private static String header(CtClass type) throws NotFoundException {
        return flags(type.getModifiers()) + type.getName() + " extends "
                + type.getClassFile2().getSuperclass() + clause("implements", type.getInterfaces())
                + generic(type.getGenericSignature());
    }

    private static List<String> members(CtClass type) throws NotFoundException {
        List<Map.Entry<String, String>> byName = new ArrayList<>();
        for (CtField field : type.getDeclaredFields()) {
            if (isVisible(field.getModifiers())) {
                String line = flags(field.getModifiers()) + field.getType().getName() + " " + field.getName();
                byName.add(Map.entry(field.getName(), line + generic(field.getGenericSignature())));
            }
        }
        // Records are results, which may gain components, so their constructors are not promised. A coordinator makes
        // its own.
        boolean isResult = type.getClassFile2().getSuperclass().equals(Record.class.getName())
                && !type.getPackageName().endsWith(".spi");
        for (CtBehavior code : isResult ? type.getDeclaredMethods() : type.getDeclaredBehaviors()) {
            if (isVisible(code.getModifiers())) {
                String result =
                        code instanceof CtMethod method ? method.getReturnType().getName() : "void";
                String call = "%s(%s)".formatted(code.getMethodInfo2().getName(), names(code.getParameterTypes()));
                String line =
                        flags(code.getModifiers()) + result + " " + call + clause("throws", code.getExceptionTypes());
                byName.add(Map.entry(call, line + generic(code.getGenericSignature())));
            }
        }
        return byName.stream()
                .sorted(Map.Entry.comparingByKey())
                .map(entry -> "  " + entry.getValue())
                .toList();
    }

    private static String flags(int flags) {
        return FLAGS.stream()
                .filter(flag -> (flags & flag.getValue()) != 0)
                .map(flag -> flag.getKey() + " ")
                .collect(joining());
    }

    private static String clause(String word, CtClass[] types) {
        return types == null || types.length == 0 ? "" : " " + word + " " + names(types);
    }

    private static String names(CtClass[] types) {
        return Stream.of(types).map(CtClass::getName).collect(joining(", "));
    }

    private static String generic(String signature) {
        return signature == null ? "" : " // " + signature;
    }
}
